#include "commands.hpp"
#include "daemon_status.hpp"
#include "flags.hpp"
#include "terminal.hpp"
#include "text.hpp"

#include <pwd.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <thread>

namespace aira::cli {
namespace {

using Clock = std::chrono::steady_clock;

std::string meter(double used, double total) {
    constexpr int kWidth = 16;
    const auto filled = static_cast<std::size_t>(std::ceil(kWidth * std::clamp(used / std::max(total, 1.0), 0.0, 1.0)));
    return '[' + std::string(filled, '|') + std::string(kWidth - filled, ' ') + ']';
}

/// Turns one status after another into lines of text.
class Display {
public:
    std::vector<std::string> frame(DaemonStatus status) {
        std::vector<std::string> lines = devices(status);
        lines.emplace_back();
        lines.emplace_back(status.clients.empty()
                               ? "no programs"
                               : "    PID USER     STATE   ON  TEAM/GRANT GPU  RESIDENT LAUNCHES/S COMMAND");
        std::ranges::stable_sort(status.clients, {}, [](const auto& client) { return client.state != "running"; });

        const Clock::time_point now = Clock::now();
        const double elapsed = std::chrono::duration<double>(now - std::exchange(seenAt_, now)).count();
        std::map<int, std::uint64_t> launches;
        for (const DaemonStatus::Client& client : status.clients) {
            lines.push_back(row(client, status.gpus, elapsed));
            launches[client.pid] = client.launches;
        }
        launches_ = std::move(launches);
        return lines;
    }

private:
    static std::vector<std::string> devices(const DaemonStatus& status) {
        double granted = 0;
        for (const DaemonStatus::Client& client : status.clients)
            granted += client.state == "running" && client.device == "cpu" ? client.threads : 0;
        std::vector<std::string> lines{formatted("airad %d, policy %s, %s", status.pid, status.policy.c_str(),
                                                 counted(status.clients.size(), "program", "programs").c_str()),
                                       formatted("CPU   %s %.0f threads granted on %d cores, foreign load %.1f",
                                                 meter(granted, status.cores).c_str(), granted, status.cores,
                                                 status.foreignLoad)};
        for (std::size_t index = 0; index < status.gpus.size(); ++index) {
            const DaemonStatus::Gpu& gpu = status.gpus[index];
            const double used = gpu.totalBytes - std::min(gpu.freeBytes, gpu.totalBytes);
            lines.push_back(
                formatted("GPU %zu %s %s of %s, %s%d running, %s", index, meter(used, gpu.totalBytes).c_str(),
                          formatBytes(used).c_str(), formatBytes(gpu.totalBytes).c_str(),
                          gpu.watts ? formatted("%.0f W, ", *gpu.watts).c_str() : "", gpu.running, gpu.name.c_str()));
        }
        return lines;
    }

    std::string row(const DaemonStatus::Client& client, const std::vector<DaemonStatus::Gpu>& gpus, double elapsed) {
        const auto gpu = std::ranges::find(gpus, client.gpu, &DaemonStatus::Gpu::uuid);
        const auto before = launches_.find(client.pid);
        const bool known = before != launches_.end() && before->second <= client.launches;
        return formatted("%7d %-8.8s %-7s %-3s %4d/%-5d %3s %9s %10s %s%s", client.pid, userName(client.uid).c_str(),
                         client.state.c_str(), client.device.c_str(), client.team, client.threads,
                         gpu == gpus.end() ? "-" : std::to_string(gpu - gpus.begin()).c_str(),
                         formatBytes(client.residentBytes).c_str(),
                         known ? formatted("%.0f", (client.launches - before->second) / elapsed).c_str() : "-",
                         client.command.c_str(), client.priority == "high" ? " (high priority)" : "");
    }

    const std::string& userName(unsigned uid) {
        const auto [entry, isNew] = users_.try_emplace(uid, std::to_string(uid));
        if (const passwd* user = isNew ? getpwuid(uid) : nullptr)
            entry->second = printable(user->pw_name);
        return entry->second;
    }

    std::map<unsigned, std::string> users_;
    std::map<int, std::uint64_t> launches_; ///< At `seenAt_`, by pid.
    Clock::time_point seenAt_;
};

/// Takes two looks, so that there are rates to show.
int printOneFrame(std::chrono::milliseconds interval) {
    Display display;
    const auto look = [&] {
        return DaemonStatus::fetch().map([&](auto status) { return display.frame(std::move(status)); });
    };
    const auto lines = look().and_then([&](const auto&) {
        std::this_thread::sleep_for(interval);
        return look();
    });
    if (!lines) {
        complain(lines.error());
        return kFailure;
    }
    for (const std::string& line : *lines)
        std::puts(line.c_str());
    return 0;
}

void watch(std::chrono::milliseconds interval) {
    Display display;
    FullScreen screen;
    do {
        if (const auto status = DaemonStatus::fetch())
            FullScreen::show(display.frame(*status));
        else
            FullScreen::show({printable(status.error()), "Waiting for airad. Press q to leave."});
    } while (screen.wait(interval));
}

} // namespace

int top(Arguments arguments) {
    const auto flags = Flags::parse(arguments, {"--once"}, {"--interval"}, 0);
    if (!flags)
        return badUsage("top: " + flags.error());
    const std::string text = flags->valueOr("--interval", "1");
    double seconds = 0;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, seconds).ptr != end || !(seconds >= 0.1 && seconds <= 3600))
        return badUsage("top: --interval must be from 0.1 to 3600 seconds, not '" + text + "'");

    const std::chrono::milliseconds interval(std::lround(seconds * 1000));
    if (flags->options.contains("--once") || !FullScreen::possible())
        return printOneFrame(interval);
    watch(interval);
    return 0;
}

} // namespace aira::cli
