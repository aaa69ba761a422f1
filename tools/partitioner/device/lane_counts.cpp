#include "device/lane_counts.hpp"

#include "device/entry.hpp"

namespace aira {
namespace {

constexpr std::int64_t kManyThreads = 1 << 18;

/// 1 or 0.
Expression reaches(Expressions& e, Expression value, std::int64_t least) {
    return e.min(e.divide(value, e.constant(least)), e.constant(1));
}

/// `count` where the loop is long enough and the GPU has room; else 0.
Expression ifRoom(Expressions& e, std::int64_t count, Expression items, Expression longEnough) {
    const Expression few = e.subtract(e.constant(1), reaches(e, items, kManyThreads / count));
    return e.times(e.multiply(longEnough, few), count);
}

} // namespace

Expression lanesToGather(Expressions& e, Expression items, Expression trips) {
    Expression lanes = e.constant(1);
    for (const auto& [least, count] : {std::pair(kWarp / 4, kWarp / 8), {kWarp, kWarp / 4}, {2 * kWarp, kWarp}})
        lanes = e.max(lanes, e.times(reaches(e, trips, least), count));
    for (std::int64_t count = 2 * kWarp; count <= kBlockThreads; count *= 2)
        lanes = e.max(lanes, ifRoom(e, count, items, reaches(e, trips, count)));
    return lanes;
}

Expression lanesToFill(Expressions& e, Expression items, Expression trips, bool scatters) {
    constexpr std::int64_t kFewest = kWarp / 4;
    Expression lanes = e.constant(1);
    for (std::int64_t count = kFewest; count <= (scatters ? kFewest : kBlockThreads); count *= 2)
        lanes = e.max(lanes, ifRoom(e, count, items, reaches(e, trips, kLeastTripsToFill * count / kFewest)));
    return lanes;
}

} // namespace aira
