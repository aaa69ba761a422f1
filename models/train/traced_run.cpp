#include "train/traced_run.hpp"

#include "predictor/sealed_file.hpp"

#include <nlohmann/json.hpp>

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <bit>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <functional>
#include <map>
#include <set>
#include <tuple>

namespace aira::train {
namespace {

/// A file with no name, which the command's processes reach through /proc, so that nothing is ever left behind.
/// libaira never empties a trace with such a path, so every program of a script adds to it.
class TraceFile {
public:
    TraceFile() : file_(std::tmpfile()) {}
    TraceFile(const TraceFile&) = delete;
    TraceFile& operator=(const TraceFile&) = delete;
    ~TraceFile() {
        if (file_ != nullptr)
            std::fclose(file_);
    }

    [[nodiscard]] bool exists() const { return file_ != nullptr; }
    [[nodiscard]] std::string path() const {
        return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(fileno(file_));
    }

private:
    std::FILE* file_;
};

using Variables = std::map<std::string, std::string>;
using Status = tl::expected<void, std::string>;

[[noreturn]] void becomeCommand(const std::string& command, const Variables& variables) {
    setpgid(0, 0);
    const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    for (const auto& [name, value] : variables)
        setenv(name.c_str(), value.c_str(), 1);
    execl("/bin/sh", "sh", "-c", command.c_str(), nullptr);
    _exit(127);
}

/// The command has a process group of its own, so that all of it can be stopped; an interrupt has to be passed on.
tl::expected<void, std::string> await(pid_t child, const sigset_t& signals, double timeoutSeconds) {
    using Clock = std::chrono::steady_clock;
    const auto start = Clock::now();
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        const timespec nap{0, 100'000'000};
        const int signal = sigtimedwait(&signals, nullptr, &nap);
        const bool interrupted = signal > 0 && signal != SIGCHLD;
        if (!interrupted && std::chrono::duration<double>(Clock::now() - start).count() < timeoutSeconds)
            continue;
        kill(-child, SIGKILL);
        waitpid(child, &status, 0);
        if (interrupted)
            raise(signal);
        return tl::make_unexpected("it ran for more than " + formatNumber(timeoutSeconds) + " s");
    }
    if (WIFSIGNALED(status))
        return tl::make_unexpected(std::string("it was ended by a signal: ") + strsignal(WTERMSIG(status)));
    if (WEXITSTATUS(status) != 0)
        return tl::make_unexpected("it ended with status " + std::to_string(WEXITSTATUS(status)));
    return {};
}

tl::expected<void, std::string> run(const std::string& command, const Variables& variables, double timeoutSeconds) {
    sigset_t signals;
    sigset_t before;
    sigemptyset(&signals);
    for (const int signal : {SIGCHLD, SIGINT, SIGTERM})
        sigaddset(&signals, signal);
    sigprocmask(SIG_BLOCK, &signals, &before);

    const pid_t child = fork();
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &before, nullptr);
        becomeCommand(command, variables);
    }
    tl::expected<void, std::string> outcome = tl::make_unexpected(std::string("cannot start it: ") + strerror(errno));
    if (child > 0) {
        setpgid(child, child);
        outcome = await(child, signals, timeoutSeconds);
    }
    sigprocmask(SIG_SETMASK, &before, nullptr);
    return outcome;
}

TracedLaunch launchOf(const nlohmann::json& event) {
    TracedLaunch launch{event.at("kernel"),  event.at("device"),
                        event.at("reason"),  event.at("iterations"),
                        event.at("threads"), event.at("seconds").get<double>() - event.value("transfer_seconds", 0.0),
                        std::nullopt};
    if (const auto features = event.find("features"); features != event.end()) {
        launch.features.emplace();
        for (const FeatureField& field : kFeatureFields)
            (*launch.features).*field.member = features->at(field.name);
    }
    return launch;
}

Status forEachEvent(std::istream& trace, const std::function<void(const nlohmann::json&)>& visit) {
    std::string line;
    for (std::size_t number = 1; std::getline(trace, line); ++number) {
        try {
            visit(nlohmann::json::parse(line));
        } catch (const nlohmann::json::exception& error) {
            return tl::make_unexpected("line " + std::to_string(number) + " of its trace: " + error.what());
        }
    }
    return {};
}

template <class Read>
auto runAndRead(const std::string& command, Variables variables, double timeoutSeconds, Read read) {
    using Result = std::invoke_result_t<Read, std::istream&>;
    const TraceFile file;
    if (!file.exists())
        return Result(tl::make_unexpected(std::string("cannot make a file for its trace: ") + strerror(errno)));
    variables.insert(
        {{"AIRA_TRACE", file.path()}, {"AIRA_PROFILE", "1"}, {"AIRA_VERIFY", "0"}, {"AIRA_SOCKET", "off"}});
    return run(command, variables, timeoutSeconds).and_then([&] {
        std::ifstream trace(file.path());
        return read(trace);
    });
}

tl::expected<std::vector<TracedTrial>, std::string> readTrials(std::istream& trace) {
    std::vector<TracedTrial> trials;
    const auto keep = [&](const nlohmann::json& event) {
        if (event.at("event") == "trial")
            trials.push_back({event.at("kernel"), event.value("versions", ""), event.at("challenger"), event.at("size"),
                              event.at("time")});
    };
    return forEachEvent(trace, keep).map([&] { return trials; });
}

} // namespace

tl::expected<TracedRun, std::string> readTrace(std::istream& trace) {
    constexpr double kLaunchSeconds = 10e-6;
    TracedRun launches;
    std::set<std::tuple<std::string, std::string, int>> onDevice;
    const auto keep = [&](const nlohmann::json& event) {
        if (event.at("event") != "launch" || !event.contains("iterations"))
            return;
        TracedLaunch& launch = launches.emplace_back(launchOf(event));
        // A kernel's first launch at each size also finds its data, which later ones need not.
        if (event.contains("kernel_seconds") &&
            onDevice.emplace(launch.kernel, event.value("variant", ""), std::bit_width(launch.iterations)).second)
            launch.seconds = std::min(launch.seconds, event.at("kernel_seconds").get<double>() + kLaunchSeconds);
    };
    return forEachEvent(trace, keep).map([&] { return launches; });
}

tl::expected<TracedRun, std::string> runTraced(const std::string& command, const RunOptions& options) {
    Variables variables{{"AIRA_DEVICE", options.device},
                        {"AIRA_GOAL", ""},
                        {"AIRA_HISTORY", "off"},
                        {"OMP_NUM_THREADS", std::to_string(options.threads)}};
    // Linux can leave new threads on one core for a while, which would be charged to the kernels.
    if (options.device == "cpu" && std::getenv("OMP_PROC_BIND") == nullptr)
        variables["OMP_PROC_BIND"] = "spread";
    return runAndRead(command, variables, options.timeoutSeconds, readTrace);
}

tl::expected<std::vector<TracedTrial>, std::string> runTrials(const std::string& command, const std::string& history,
                                                              double timeoutSeconds) {
    Variables variables{{"AIRA_DEVICE", "cpu"}, {"AIRA_EXPLORE", "1"}, {"AIRA_PROFILE", history.empty() ? "0" : "1"}};
    if (!history.empty())
        variables.insert({{"AIRA_HISTORY", history}, {"AIRA_GOAL", ""}});
    return runAndRead(command, variables, timeoutSeconds, readTrials);
}

} // namespace aira::train
