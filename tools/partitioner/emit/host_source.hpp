#pragma once

#include "device/unit.hpp"
#include "plan/plan_sites.hpp"

namespace aira {

struct HostSourceStyle {
    bool cxx = false;
    /// Lay stubs out for reading. Otherwise each takes one line, which debuggers show as its directive's.
    bool readable = false;
    bool fastMath = false;
};

/// The user's source with a stub round each site. The regions themselves are untouched: they are the CPU versions.
/// It must follow an inclusion of <aira/stub.h>, as must the device source.
std::string emitHostSource(const std::string& path, std::string_view text, const SourcePlan& plan,
                           HostSourceStyle style);

/// Gives the static variables that device code needs a name that the image can link against.
std::string emitStaticAliases(const Unit& unit);

/// Carries `unit` in a section of the object file, for the link step.
std::string emitUnitSection(const Unit& unit);

} // namespace aira
