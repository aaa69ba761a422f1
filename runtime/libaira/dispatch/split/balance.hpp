#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace aira {

/// A fixed division of a loop's trips among workers, for short launches that repeat.
///
/// While it stays as it is, each worker finds its data in place, and only the halos move. So all kernels with as many
/// trips share one, and it changes only when several launches together have been clearly uneven.
class Balance {
public:
    /// Empty until something has been learned.
    [[nodiscard]] std::span<const std::uint64_t> shares() const { return shares_; }

    /// What each worker did in one launch. It is forgotten if one did nothing, or if the launch was long enough to be
    /// dealt out as it runs.
    void learn(std::span<const std::uint64_t> trips, std::span<const double> seconds);

private:
    void divide(std::uint64_t trips, std::span<const double> speeds);

    std::vector<std::uint64_t> shares_;
    std::vector<double> seconds_; ///< Since the last look.
    int launches_ = 0;
};

} // namespace aira
