#pragma once

#include "plan/kernel_plan.hpp"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

namespace aira {

inline constexpr llvm::StringLiteral kUnitSection = ".aira.ir";

/// A variable with static storage that a unit defines.
struct UnitGlobal {
    std::string symbol;
    std::string aliasOf; ///< For a static variable, its own symbol; the host source defines `symbol` as an alias.
    std::uint64_t size = 0;
};

/// How the host compiler builds the original loops.
struct HostCode {
    bool optimises = true;
    bool fastMath = false;
    unsigned vectorBytes = 0; ///< 0 if it does not vectorise.
};

/// All that the link step needs of one source file: its kernels, and the functions that other files' kernels may call.
struct Unit {
    std::string source;
    std::vector<KernelPlan> kernels; ///< Indexed by site number. Those with an obstacle have no IR.
    std::vector<std::string> functions;
    std::vector<UnitGlobal> globals;
    std::vector<Obstacle> unportable;
    bool strict = false;
    bool hostFuses = false;   ///< The host compiler emits fused multiply-adds.
    bool unprotected = false; ///< AIRA_IMAGE_NO_PROTECTION
    HostCode host;
    std::string bitcode;
};

/// One line of printable text, which starts with the format's version.
std::string serialise(const Unit& unit);

/// Reads the units that the linker gathered, a line each.
llvm::Expected<std::vector<Unit>> parseUnits(llvm::StringRef section);

} // namespace aira
