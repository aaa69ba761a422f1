#include "components/overheads.hpp"

#include <algorithm>

namespace aira::components {
namespace {

constexpr const char* kCopies = "(copies)";
constexpr const char* kSavings = "(savings)";

TimeModel::Estimate estimateOf(const TimeModel& model, double work) {
    aira_call call{};
    call.work = work;
    return model.estimate({}, call);
}

} // namespace

void Overheads::takeFrom(TimeModel::Set& models) {
    if (auto copies = models.extract(kCopies))
        copies_ = std::move(copies.mapped());
    if (const auto savings = models.extract(kSavings))
        savedLastRun_ = estimateOf(savings.mapped(), 1).seconds;
}

void Overheads::addTo(TimeModel::Set& models) const {
    models[kCopies] = copies_;
    (models[kSavings] = {}).record({1, {}, saved_}, AIRA_NEAREST);
}

double Overheads::copySeconds(double bytes, double bytesPerSecond) const {
    if (bytes == 0)
        return 0;
    const TimeModel::Estimate learned = estimateOf(copies_, bytes);
    return learned.measured ? learned.seconds : kLeastSeconds + bytes / bytesPerSecond;
}

void Overheads::copied(double bytes, double seconds) {
    if (bytes > 0)
        copies_.record({bytes, {}, seconds}, AIRA_NEAREST);
}

double Overheads::returnSeconds(double bytes) {
    constexpr double kFaultedBytesPerSecond = 10e9;
    return bytes / kFaultedBytesPerSecond;
}

double Overheads::priceOfStart(double seconds) const {
    return seconds > 0 ? seconds * seconds / (seconds + savedLastRun_) : 0;
}

void Overheads::saves(double seconds) {
    saved_ += std::max(seconds, 0.0);
}

} // namespace aira::components
