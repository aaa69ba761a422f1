/// Finds by measurement the fastest of a few ways to launch one kernel at one size.
///
/// The first way is the compiler's guess. It keeps its place unless another is clearly faster, and unless its own times
/// are steady enough for "clearly" to mean anything: launches of one size need not be of one length.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace aira::placement {

class Contest {
public:
    static constexpr std::size_t kMaxWays = 8;

    struct Turn {
        std::size_t way = 0;
        bool timed = false; ///< The caller must measure this launch, and call record().
    };

    /// Trials begin after so many launches. A kernel that runs less often would not earn them back.
    explicit Contest(std::uint64_t launchesFirst) : launchesFirst_(launchesFirst) {}

    /// `ways` must be the same at each call.
    Turn next(std::size_t ways);
    /// `work` is whatever the time should be proportional to.
    void record(std::size_t way, double seconds, double work);

private:
    struct Times {
        double least = 0;
        double most = 0;
    };

    [[nodiscard]] bool isBeaten(std::size_t way) const;
    void settle(std::size_t ways);

    std::array<Times, kMaxWays> times_{};
    std::uint64_t launchesFirst_;
    std::uint64_t launches_ = 0;
    std::size_t turns_ = 0;
    std::size_t winner_ = 0;
    bool settled_ = false;
};

/// Those of one kernel at one size. The wrong lanes can cost several times over, and the wrong grid a fraction.
struct Contests {
    Contest lanes{4};
    Contest grids{24};
};

} // namespace aira::placement
