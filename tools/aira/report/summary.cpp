#include "report/summary.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

namespace aira::report {
namespace {

/// Writes a reason without its numbers and their units, which differ from launch to launch. Digits within a name stay.
void appendWithoutFigures(std::string& key, std::string_view reason) {
    reason = reason.substr(0, reason.find(": CPU "));
    const auto isDigit = [](char character) { return character >= '0' && character <= '9'; };
    for (std::size_t at = 0; at < reason.size();) {
        const std::size_t end = std::min(reason.find(' ', at), reason.size());
        const std::string_view word = reason.substr(at, end - at);
        if (!word.empty() && !isDigit(word.front()) && word != "s" && word != "ms" && word != "us")
            key.append(word).push_back(' ');
        at = end + 1;
    }
}

template <class Item>
void sortLongestFirst(std::vector<Item>& items) {
    std::ranges::stable_sort(items, std::greater(), &Item::seconds);
}

class Summariser {
public:
    void add(const Event& event) {
        Process& process = processes_[event.pid];
        const std::uint32_t kernel = event.isLaunch ? addLaunch(event, process) : 0;
        if (!event.isLaunch)
            addCopy(event, process);
        for (const Lane lane : lanesOf(event))
            summary_.spans.push_back({event.start, event.seconds, kernel, lane});
    }

    Summary finish(Damage damage) {
        summary_.damage = damage;
        summary_.processes = processes_.size();
        measureSpans();
        rankKernels();
        sortLongestFirst(summary_.hostAccesses);
        return std::move(summary_);
    }

private:
    struct Process {
        /// Events are written as they end, so a launch's copies come before the launch itself.
        double pendingToDevice = 0;
        double pendingToHost = 0;
        std::optional<std::uint32_t> latestOnDevice;
    };

    /// The item that `key_` names, which is made if it is new.
    template <class Item>
    std::uint32_t find(std::unordered_map<std::string, std::uint32_t>& index, std::vector<Item>& items) {
        const auto [entry, isNew] = index.try_emplace(key_, items.size());
        if (isNew)
            items.emplace_back();
        return entry->second;
    }

    std::uint32_t addLaunch(const Event& event, Process& process) {
        key_ = event.kernel;
        const std::uint32_t index = find(kernels_, summary_.kernels);
        Kernel& kernel = summary_.kernels[index];
        if (kernel.launches++ == 0)
            kernel.name = event.kernel;
        kernel.seconds += event.seconds;
        kernel.transferSeconds += std::min(event.transferSeconds, event.seconds);
        kernel.bytesToDevice += std::exchange(process.pendingToDevice, 0);
        kernel.bytesToHost += std::exchange(process.pendingToHost, 0);
        ++summary_.launches;
        if (event.device != "cpu")
            process.latestOnDevice = index;

        key_.assign(std::to_string(index)).append(1, ' ').append(event.device).append(event.cause).append(1, '\n');
        appendWithoutFigures(key_, event.reason);
        Placement& placement = kernel.placements[find(placements_, kernel.placements)];
        placement.device = event.device;
        placement.reason = event.reason;
        if (const auto* cause = std::ranges::find(kLaunchCauses, event.cause); cause != kLaunchCauses.end())
            placement.cause = static_cast<LaunchCause>(cause - kLaunchCauses.begin());
        ++placement.launches;
        placement.seconds += event.seconds;
        return index;
    }

    void addCopy(const Event& event, Process& process) {
        const bool toDevice = event.to == "device";
        const auto bytes = static_cast<double>(event.bytes);
        (toDevice ? summary_.bytesToDevice : summary_.bytesToHost) += bytes;
        if (event.cause == "eviction")
            summary_.evictionSeconds += event.seconds;
        else if (event.cause == "host access" && !toDevice)
            addHostAccess(event, process);
        else
            (toDevice ? process.pendingToDevice : process.pendingToHost) += bytes;
    }

    void addHostAccess(const Event& event, const Process& process) {
        const bool located = !event.module.empty() && event.offset;
        const std::string_view after =
            process.latestOnDevice ? summary_.kernels[*process.latestOnDevice].name : std::string_view();
        key_ = located ? std::to_string(*event.offset).append(" ").append(event.module) : "after " + std::string(after);
        HostAccess& access = summary_.hostAccesses[find(hostAccesses_, summary_.hostAccesses)];
        if (access.copies++ == 0) {
            access.after = after;
            access.module = located ? event.module : "";
            access.offset = event.offset.value_or(0);
        }
        access.bytes += static_cast<double>(event.bytes);
        access.seconds += event.seconds;
    }

    void measureSpans() {
        std::ranges::sort(summary_.spans, {}, &Span::start);
        const double origin = summary_.spans.empty() ? 0 : summary_.spans.front().start;
        for (Span& span : summary_.spans) {
            span.start -= origin;
            summary_.outsideSeconds += std::max(span.start - summary_.seconds, 0.0);
            summary_.seconds = std::max(summary_.seconds, span.start + span.seconds);
        }
    }

    void rankKernels() {
        std::vector<Kernel>& kernels = summary_.kernels;
        std::vector<std::uint32_t> order(kernels.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, std::greater(), [&](std::uint32_t index) { return kernels[index].seconds; });

        std::vector<std::uint32_t> ranks(std::max<std::size_t>(kernels.size(), 1));
        std::vector<Kernel> ranked;
        ranked.reserve(kernels.size());
        for (const std::uint32_t index : order) {
            ranks[index] = ranked.size();
            sortLongestFirst(ranked.emplace_back(std::move(kernels[index])).placements);
        }
        kernels = std::move(ranked);
        for (Span& span : summary_.spans)
            span.kernel = ranks[span.kernel];
    }

    Summary summary_;
    std::string key_; ///< Reused, to spare an allocation an event.
    std::unordered_map<std::uint64_t, Process> processes_;
    std::unordered_map<std::string, std::uint32_t> kernels_;
    std::unordered_map<std::string, std::uint32_t> placements_; ///< Indices into each kernel's own list.
    std::unordered_map<std::string, std::uint32_t> hostAccesses_;
};

} // namespace

std::vector<Lane> lanesOf(const Event& event) {
    if (!event.isLaunch)
        return {event.to == "device" ? Lane::ToDevice : Lane::ToHost};
    const Lane device = event.device.ends_with("gpu")   ? Lane::Gpu
                        : event.device.ends_with("emu") ? Lane::Emu
                                                        : Lane::Cpu;
    if (device != Lane::Cpu && event.device.starts_with("cpu"))
        return {Lane::Cpu, device};
    return {device};
}

tl::expected<Summary, std::string> summarise(std::istream& trace) {
    Summariser summariser;
    return readTrace(trace, [&](const Event& event) { summariser.add(event); }).map([&](const Damage& damage) {
        return summariser.finish(damage);
    });
}

} // namespace aira::report
