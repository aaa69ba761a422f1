#pragma once

#include "flags/shape.hpp"

#include <string>
#include <vector>

namespace aira {

/// How a copy of a loop, in a function of its own, comes by a variable of the code round it.
struct VersionVariable {
    enum class Way : std::uint8_t {
        Value,
        Pointer,  ///< A value that `restrict` can be put on.
        Elements, ///< An array, as a pointer to its first element.
        InAndOut, ///< Each thread's own, which the loop changes.
        Fresh,    ///< Declared anew, with nothing in it.
    };

    std::string name;
    Way way = Way::Value;
};

/// An inner `simd` loop, and the loads that a version makes once before it. Places are offsets into the source text.
struct EarlyLoads {
    unsigned begin = 0;
    unsigned end = 0;
    std::string resume;    ///< The `#line` for `begin`.
    std::string firstTrip; ///< Declares the counter with its first value,
    std::string condition; ///< at which this says whether the loop runs, and so whether the loads may be made.
    std::vector<std::pair<unsigned, unsigned>> loads;
};

/// What is needed to compile one loop several ways. Variables that are not listed are reached where they are.
struct VersionPlan {
    std::string obstacle; ///< Why it keeps to one version; the rest is then unfinished.
    std::vector<VersionVariable> variables;
    std::string reductions; ///< These three are clauses, each after a space.
    std::string binding;
    std::string sharing;
    std::vector<EarlyLoads> earlyLoads;
    bool nowait = false;
    bool simd = false;    ///< The versions keep the directive's leave to run iterations in lanes.
    std::size_t size = 0; ///< Statements and expressions.
    flags::Shape shape{};
    std::vector<int> ids; ///< The flag sets to compile it with, which the planner leaves to its caller.
};

} // namespace aira
