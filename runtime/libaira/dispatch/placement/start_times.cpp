#include "dispatch/placement/start_times.hpp"

#include <cmath>

namespace aira::placement {
namespace {

constexpr History::Kind kStarts{{"aira-starts", 1}, "starts"};
constexpr double kMemory = 2000; // A slow start is remembered for this many times its length.

} // namespace

tl::expected<StartTimes, std::string> StartTimes::load(const History& history) {
    StartTimes times;
    const auto parse = [&](const std::string& body) -> History::Status {
        WordReader reader(body);
        while (!reader.atEnd()) {
            reader.expect("seconds");
            const double seconds = reader.number();
            reader.expect("at");
            times.add(seconds, reader.number());
        }
        if (!reader.good())
            return tl::make_unexpected(WordReader::kFault);
        return {};
    };
    return history.read(kStarts, 0, parse).map([&] { return times; });
}

History::Status StartTimes::save(const History& history) const {
    std::string body;
    for (const Start& start : starts_)
        body += "seconds " + formatNumber(start.seconds) + " at " + formatNumber(start.timeOfDay) + '\n';
    return history.write(kStarts, 0, body);
}

void StartTimes::add(double seconds, double timeOfDay) {
    if (seconds > 0)
        starts_.push_back({seconds, timeOfDay});
    if (starts_.size() > Samples::kCapacity)
        starts_.erase(starts_.begin());
}

double StartTimes::expected(double timeOfDay) const {
    Samples samples;
    samples.add(kUsualSeconds);
    for (const Start& start : starts_)
        if (start.seconds < kUsualSeconds || std::abs(timeOfDay - start.timeOfDay) < kMemory * start.seconds)
            samples.add(start.seconds);
    return samples.median();
}

} // namespace aira::placement
