#pragma once

#include "kernel/host_compiler.hpp"
#include "plan/plan_sites.hpp"

#include <climits>

namespace aira {

/// In place of a count: as many as keep the compile time within bounds.
inline constexpr unsigned kVersionsThatFit = UINT_MAX;

struct VersionRequest {
    unsigned count = 0; ///< For each kernel, besides the original.
    bool strict = false;
    llvm::ArrayRef<std::string> flags;
};

/// Gives each site that can have versions the flag sets that the model expects most of, and takes the plans of the
/// others away. Returns a line for each kernel, which says what it got or why it got nothing; one that starts with
/// "warning:" concerns the whole file.
std::string chooseVersions(SourcePlan& plan, const HostCompiler& host, const VersionRequest& request);

} // namespace aira
