#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace aira::flags {

/// Each one's processors can run the code of those before it.
enum class Isa : std::uint8_t {
    Base,   ///< Whatever the user's flags ask for.
    V3,     ///< x86-64-v3
    V4,     ///< x86-64-v4, with vectors of 256 bits
    V4Wide, ///< and of 512
};

enum class Vectors : std::uint8_t { None, WherePaid, Always };

/// One way to compile a kernel. None changes what a program computes, except that `fuses` leaves out a rounding.
struct FlagSet {
    Isa isa = Isa::Base;
    bool aggressive = false; ///< -O3 rather than -O2.
    Vectors vectors = Vectors::None;
    bool unrolls = false;
    bool fuses = false;     ///< Where the user's flags allow it.
    bool unaliased = false; ///< Its pointers are `restrict`, which each launch must be shown to deserve.

    /// Ids run from 0 to kFlagSets - 1. Programs and models store them, so their meaning is fixed.
    static FlagSet withId(int id);

    [[nodiscard]] int id() const;

    /// Such as "v4w-O3-vec-unroll-fma-restrict".
    [[nodiscard]] std::string name() const;

    /// Whether nearly any launch on any recent processor can use it.
    [[nodiscard]] bool isUndemanding() const { return isa <= Isa::V3 && !unaliased; }
};

inline constexpr int kFlagSets = 192;

/// In place of an id: the loop as the user's flags compile it.
inline constexpr int kOriginal = -1;

/// These two take kOriginal too, which is called "original".
std::string versionName(int id);
std::optional<int> versionNamed(std::string_view name);

} // namespace aira::flags
