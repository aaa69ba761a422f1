#include "dispatch/tuning/record.hpp"

#include "predictor/sealed_file.hpp"

#include <algorithm>
#include <climits>
#include <cmath>

namespace aira::tuning {
namespace {

constexpr std::array<std::string_view, 3> kPlacements{"free", "close", "spread"};
constexpr std::uint64_t kMostThreads = 1 << 20;

std::string nameOf(Placement placement) {
    return std::string(kPlacements.at(static_cast<std::size_t>(placement)));
}

std::string format(Option option) {
    return flags::versionName(option.version) + ' ' + std::to_string(option.threads) + ' ' + nameOf(option.placement);
}

class RecordReader {
public:
    explicit RecordReader(const std::string& body) : words_(body) {}

    tl::expected<Record, std::string> read() {
        Record record;
        record.budget = {amount("run"), amount("lost")};
        while (words_.accept("threads")) {
            power::Usage& usage = record.usages[static_cast<int>(words_.count(kMostThreads))];
            usage = {{amount("cpu-watts"), amount("gpu-watts")}, {amount("cpu-seen"), amount("gpu-seen")}};
            sound_ = sound_ && usage.watts.cpu > 0;
        }
        while (words_.accept("size")) {
            const auto magnitude = static_cast<int>(words_.count(INT_MAX));
            words_.expect("team");
            readFindings(record.sizes[{magnitude, static_cast<int>(words_.count(kMostThreads))}]);
        }
        if (!words_.atEnd() || !words_.good() || !sound_)
            return tl::make_unexpected("a number is missing, misplaced or out of range");
        return record;
    }

private:
    double amount(const char* keyword = nullptr) {
        constexpr double kLargest = 1e30;
        if (keyword != nullptr)
            words_.expect(keyword);
        const double value = words_.number();
        sound_ = sound_ && value >= 0 && value < kLargest;
        return value;
    }

    Option option() {
        const std::optional<int> version = flags::versionNamed(words_.word());
        const auto threads = static_cast<int>(words_.count(kMostThreads));
        const auto* placement = std::ranges::find(kPlacements, words_.word());
        sound_ = sound_ && version && placement != kPlacements.end();
        return {version.value_or(0), threads, static_cast<Placement>(sound_ ? placement - kPlacements.begin() : 0)};
    }

    void readFindings(Findings& findings) {
        findings.pace = amount("pace");
        words_.expect("best");
        findings.best = option();
        while (words_.accept("option")) {
            placement::Samples& times = findings.times[option()];
            words_.expect("times");
            for (std::uint64_t left = words_.count(placement::Samples::kCapacity); left > 0; --left)
                times.add(amount());
            sound_ = sound_ && !times.empty() && std::ranges::min(times.values()) > 0;
        }
    }

    WordReader words_;
    bool sound_ = true;
};

} // namespace

placement::SizeClass classOf(placement::Size size) {
    return {std::ilogb(size.work) / 2, size.threads};
}

std::string formatRecord(const Record& record) {
    std::string body =
        "run " + formatNumber(record.budget.secondsRun) + " lost " + formatNumber(record.budget.secondsLost) + '\n';
    for (const auto& [threads, usage] : record.usages) {
        body += "threads " + std::to_string(threads) + " cpu-watts " + formatNumber(usage.watts.cpu) + " gpu-watts " +
                formatNumber(usage.watts.gpu) + " cpu-seen " + formatNumber(usage.observed.cpu) + " gpu-seen " +
                formatNumber(usage.observed.gpu) + '\n';
    }
    for (const auto& [size, findings] : record.sizes) {
        body += "size " + std::to_string(size.magnitude) + " team " + std::to_string(size.threads) + " pace " +
                formatNumber(findings.pace) + " best " + format(findings.best) + '\n';
        for (const auto& [option, times] : findings.times) {
            body += "option " + format(option) + " times " + std::to_string(times.size());
            for (const double time : times.values())
                body += ' ' + formatNumber(time);
            body += '\n';
        }
    }
    return body;
}

tl::expected<Record, std::string> parseRecord(const std::string& body) {
    return RecordReader(body).read();
}

std::string describe(Option option) {
    std::string text = flags::versionName(option.version);
    if (option.threads > 0)
        text += " on " + std::to_string(option.threads) + (option.threads == 1 ? " thread" : " threads");
    return option.placement == Placement::Free ? text : text + ", " + nameOf(option.placement);
}

} // namespace aira::tuning
