#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace aira::flags {

/// What decides which flags suit a kernel. All but the first describe its innermost loops.
enum Trait : std::uint8_t {
    Depth,      ///< Of the nest.
    Size,       ///< Operators, on a logarithmic scale.
    Floating,   ///< The part of the operators that are floating-point.
    Narrow,     ///< The part of those that are `float`.
    Sums,       ///< It updates one floating-point value at every trip,
    SumsInto,   ///< and that lies in memory.
    Strided,    ///< The part of the subscripts that skip elements,
    Indirect,   ///< and of those that come from memory or a division.
    Stores,     ///< It writes memory.
    Branches,   ///< It has conditions.
    Calls,      ///< It calls functions.
    Divides,    ///< It divides floating-point values.
    Uncounted,  ///< Its trips cannot be counted beforehand.
    Restricted, ///< It has pointers that `restrict` can be put on.
    kTraits
};

inline constexpr std::array<std::string_view, kTraits> kTraitNames{
    "depth",    "size",   "floating", "narrow", "sums",    "sums_into", "strided",
    "indirect", "stores", "branches", "calls",  "divides", "uncounted", "restricted"};

inline constexpr int kFullTrait = 100;

/// Each trait from 0 to kFullTrait.
using Shape = std::array<int, kTraits>;

} // namespace aira::flags
