#pragma once

#include "plan/obstacle.hpp"

namespace aira {

enum class SiteKind : std::uint8_t { ParallelLoop, TeamLoop, Region }; // as aira_site_kind

/// Who has a copy of a variable, and what is in it when the loop starts.
enum class Sharing : std::uint8_t {
    Shared,
    Private,       ///< Each thread has one, with nothing in it.
    FirstPrivate,  ///< Each thread has one for this loop alone, with the original's value.
    ThreadPrivate, ///< Each thread has one that was there before the loop, and is there after it.
    Reduction,
    Extent, ///< Not a variable: `this`, or the length of a variable-length array.
};

/// What a stub's slot points to.
enum class Passing : std::uint8_t {
    Nothing,
    Copy, ///< Taking the variable's own address would slow down the CPU version.
    Address,
};

/// What becomes of a value that the loop leaves in a variable.
enum class Afterwards : std::uint8_t {
    Dead,
    Merged, ///< Only combined with the other threads' values, so it does not matter which thread holds what.
    Used,
};

/// A variable that a kernel takes from the code round it. Its index among the captures is its slot.
struct Capture {
    std::string name;
    Sharing sharing = Sharing::Shared;
    Passing passing = Passing::Address;
    Afterwards afterwards = Afterwards::Used;
    bool written = false;     ///< The loop may change it.
    bool aliased = false;     ///< A pointer from outside the loop may lead to it.
    bool ownsMemory = false;  ///< What it points to is each thread's own too.
    bool checked = false;     ///< Private, but the program may count on what an earlier iteration left in it.
    bool elementwise = false; ///< A reduction over an array or a section of one.
    std::string reduction;    ///< The operator or identifier in the clause.
    std::string expression;   ///< Sharing::Extent: how the stub computes it.
};

/// What the passes over IR need to know of one directive. It travels in the object file.
struct KernelPlan {
    std::string id;   ///< Unique in a program.
    std::string name; ///< "file.c:LINE"
    SiteKind kind = SiteKind::ParallelLoop;
    Location where;
    std::string region; ///< The name of the `parallel` construct round a team loop; empty if it is orphaned.
    Verdict obstacle;
    std::vector<Capture> captures;
    std::vector<unsigned> countSlots;  ///< The trip count of each collapsed loop, outermost first.
    std::optional<unsigned> chunkSlot; ///< The chunk size in its schedule.
    bool sections = false;             ///< Each iteration is one part of a `sections` construct.
    bool hasKernels = false;           ///< A region whose loops speak for it in reports.
    bool evenShares = false;           ///< One loop, which its schedule lets each thread have an even stretch of.
    bool divisible = false;            ///< The stub can run some of the outermost loop's trips by themselves.
    bool watchesErrno = false;
    bool fixedTeam = false; ///< A pragma forbids a grant to shrink its team.
};

} // namespace aira
