#pragma once

#include "plan/plan_sites.hpp"

namespace aira {

/// The user's source with each worksharing loop turned into one iteration of itself, for Clang to compile to IR.
///
/// The iteration stays where it was written, so every name and type means what it meant. A bare `omp parallel`
/// round it makes Clang outline it into a function, and calls of marker functions tell the passes over IR which
/// argument is which capture. Each reduction gets a second, empty region, from which they take Clang's initialiser
/// and combiner.
std::string emitDeviceSource(const std::string& path, std::string_view text, const SourcePlan& plan, bool cxx);

} // namespace aira
