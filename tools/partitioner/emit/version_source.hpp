#pragma once

#include "plan/site.hpp"

#include <llvm/ADT/ArrayRef.h>

/// A loop's other versions, as text for its stub.
///
/// Two kinds of macro let aira-cc change its mind without asking again. AIRA_NO_VERSIONS leaves all of them out.
/// AIRA_SAME_<site>_<id> leaves out one, and is the number, as a string, of the version whose code it would repeat.
/// Every function of a version has `aira_v<site>_<id>_` in its symbol.
namespace aira {

struct VersionStyle {
    bool cxx = false;
    bool fastMath = false; ///< The user's flags ask for it, and naming a level of optimisation would take that back.
};

/// Tells libaira which versions there are. It goes between the aira_loop and the call of aira_loop_begin.
std::string emitVersionOffer(const Site& site);

/// The versions, and the choice among them. It ends in `else`, for the original loop to follow.
std::string emitVersions(const Site& site, std::string_view text, llvm::ArrayRef<StackArray> arrays,
                         VersionStyle style);

} // namespace aira
