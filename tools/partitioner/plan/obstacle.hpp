#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace aira {

/// Every reason for which a region stays on the CPU. obstacle.cpp holds the words for each.
enum class Cause : std::uint8_t {
    Directed,
    NoLoop,
    Construct,
    Clause,
    LoopForm,
    SideEffect,
    Macro,
    Flag,
    Unreadable,
    Unused,
    Errno,
    EvaluationOrder,
    Dialect,
    HostCall,
    InputOutput,
    HostState,
    Allocation,
    MissingBody,
    IndirectCall,
    Recursion,
    Synchronisation,
    SpinWait,
    Critical,
    Type,
    Volatile,
    Assembly,
    StaticLocal,
    ThreadLocal,
    Carried,
    LeftInThread,
    Race,
    ReductionMisuse,
    ReductionStart,
    ReductionAddress,
    ThreadNumber,
    PrivateSize,
    PointerOrigin,
    PointerEscape,
    Rounding,
    TooLarge,
    Unsupported,
};

struct Location {
    std::string file;
    unsigned line = 0;
    unsigned column = 0;
};

/// "file.c:LINE", for the directive at `where`.
std::string kernelName(const Location& where);

/// What keeps one region on the CPU.
struct Obstacle {
    Cause cause = Cause::Unsupported;
    std::string subject; ///< The function, variable or construct that the cause speaks of.
    Location where;
    std::vector<std::string> through; ///< The calls that lead from the loop to `where`, outermost first.

    /// A short stable name, such as "host-call".
    [[nodiscard]] std::string_view code() const;

    /// Completes "stays on the CPU: ...".
    [[nodiscard]] std::string reason() const;

    /// What the user could do about it; may be empty.
    [[nodiscard]] std::string_view advice() const;
};

/// The outcome of a step that can find an obstacle: empty where all is well.
using Verdict = std::optional<Obstacle>;

} // namespace aira
