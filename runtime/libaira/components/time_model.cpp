#include "components/time_model.hpp"

#include "predictor/sealed_file.hpp"

#include <algorithm>
#include <cmath>

namespace aira::components {
namespace {

constexpr std::size_t kMaxSamples = 256;
constexpr std::size_t kMaxVariants = 1024;
constexpr unsigned kEnough = 2; // A first run pays for loading code and warming caches.
constexpr double kSame = 1.2;   // Ratios, as distanceBetween() gives them.
constexpr double kNear = 2;

double ratio(double a, double b) {
    return (std::max(a, b) + 1) / (std::min(a, b) + 1);
}

double distanceBetween(const aira_sample& a, const aira_sample& b) {
    double distance = ratio(a.work, b.work);
    for (int i = 0; i < AIRA_MAX_PROPERTIES; ++i)
        distance = std::max(distance, ratio(a.properties[i], b.properties[i]));
    return distance;
}

bool isNowhereLarger(const aira_sample& a, const aira_sample& b) {
    return a.work <= b.work && std::ranges::equal(a.properties, b.properties, std::less_equal());
}

/// Within bounds that keep products and ratios finite and above zero.
double tidy(double value) {
    return std::isfinite(value) && value > 0 ? std::clamp(value, 1e-30, 1e30) : 0;
}

/// Its index; the number of samples if none passes the test.
template <class Test>
std::size_t nearest(const std::vector<aira_sample>& samples, const aira_sample& wanted, Test test) {
    std::size_t best = samples.size();
    double least = HUGE_VAL;
    for (std::size_t i = 0; i < samples.size(); ++i) {
        if (const double distance = distanceBetween(samples[i], wanted); distance < least && test(samples[i])) {
            least = distance;
            best = i;
        }
    }
    return best;
}

bool any(const aira_sample& /*sample*/) {
    return true;
}

} // namespace

aira_sample sampleOf(const aira_call& call) {
    aira_sample sample{std::max(tidy(call.work), 1.0), {}, 0};
    std::ranges::transform(call.properties, sample.properties, tidy);
    return sample;
}

/// Disturbances only ever make a call slower, so bad news is believed slowly.
void TimeModel::record(const aira_sample& given, int lookup) {
    constexpr double kBelief = 0.25;
    aira_sample sample{std::max(tidy(given.work), 1.0), {}, tidy(given.seconds)};
    std::ranges::transform(given.properties, sample.properties, tidy);
    if (sample.seconds == 0)
        return;
    const std::size_t index = nearest(samples_, sample, any);
    if (index == samples_.size() || distanceBetween(samples_[index], sample) > (lookup == AIRA_NEAREST ? kSame : 1)) {
        if (samples_.size() == kMaxSamples) {
            samples_.erase(samples_.begin());
            counts_.erase(counts_.begin());
        }
        samples_.push_back(sample);
        counts_.push_back(1);
        return;
    }
    double& known = samples_[index].seconds;
    const double seconds = sample.seconds * samples_[index].work / sample.work;
    known = seconds < known ? seconds : known + kBelief * (std::min(seconds, 2 * known) - known);
    counts_[index] = kEnough;
}

TimeModel::Estimate TimeModel::between(const aira_sample& wanted) const {
    const std::size_t low = nearest(samples_, wanted, [&](const aira_sample& s) { return isNowhereLarger(s, wanted); });
    const std::size_t high =
        nearest(samples_, wanted, [&](const aira_sample& s) { return isNowhereLarger(wanted, s); });
    if (low == samples_.size() || high == samples_.size())
        return {};
    const double range = samples_[high].work - samples_[low].work;
    const double seconds = std::lerp(samples_[low].seconds, samples_[high].seconds,
                                     range > 0 ? (wanted.work - samples_[low].work) / range : 0.5);
    return {seconds, 0, std::min(counts_[low], counts_[high]) >= kEnough};
}

TimeModel::Estimate TimeModel::estimate(const aira_component& component, const aira_call& call) const {
    const aira_sample wanted = sampleOf(call);
    if (component.lookup == AIRA_CUSTOM && component.predict != nullptr) {
        const double seconds = tidy(component.predict(samples_.data(), samples_.size(), &call));
        return {seconds, 0, seconds > 0};
    }
    if (component.lookup == AIRA_CONVEX)
        return between(wanted);
    const std::size_t index = nearest(samples_, wanted, any);
    if (index == samples_.size())
        return {};
    const aira_sample& sample = samples_[index];
    const double distance = distanceBetween(sample, wanted);
    if (component.lookup == AIRA_EXACT && distance > 1)
        return {};
    const double seconds = sample.seconds * wanted.work / sample.work;
    const bool settled = counts_[index] >= kEnough;
    return {seconds, settled ? std::min(seconds, sample.seconds) : 0, settled && distance <= kNear};
}

std::string TimeModel::serialise(const Set& models) {
    std::string body;
    for (const auto& [name, model] : models) {
        body += "variant " + name + " " + std::to_string(model.samples_.size()) + "\n";
        for (std::size_t i = 0; i < model.samples_.size(); ++i) {
            const aira_sample& sample = model.samples_[i];
            body +=
                std::to_string(model.counts_[i]) + " " + formatNumber(sample.seconds) + " " + formatNumber(sample.work);
            for (const double property : sample.properties)
                body += " " + formatNumber(property);
            body += "\n";
        }
    }
    return body;
}

tl::expected<TimeModel::Set, std::string> TimeModel::parse(std::string_view body) {
    Set models;
    WordReader reader(body);
    bool sound = true;
    while (reader.good() && !reader.atEnd() && models.size() <= kMaxVariants) {
        reader.expect("variant");
        TimeModel& model = models[std::string(reader.word())] = {};
        for (std::uint64_t left = reader.count(kMaxSamples); left > 0; --left) {
            model.counts_.push_back(reader.count(kEnough));
            aira_sample& sample = model.samples_.emplace_back();
            sample.seconds = tidy(reader.number());
            sample.work = tidy(reader.number());
            for (double& property : sample.properties)
                property = reader.number();
            sound = sound && sample.seconds > 0 && sample.work >= 1 && std::ranges::min(sample.properties) >= 0;
        }
    }
    if (!reader.good() || !sound || models.size() > kMaxVariants)
        return tl::unexpected<std::string>("its contents are not timings of variants");
    return models;
}

} // namespace aira::components
