#include "train/traced_run.hpp"

#include "predictor/sealed_file.hpp"

#include <nlohmann/json.hpp>

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>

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

[[noreturn]] void becomeCommand(const std::string& command, const RunOptions& options, const std::string& trace) {
    setpgid(0, 0);
    const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    setenv("AIRA_DEVICE", options.device.c_str(), 1);
    setenv("OMP_NUM_THREADS", std::to_string(options.threads).c_str(), 1);
    setenv("AIRA_TRACE", trace.c_str(), 1);
    setenv("AIRA_PROFILE", "1", 1);
    setenv("AIRA_VERIFY", "0", 1);
    setenv("AIRA_HISTORY", "off", 1);
    setenv("AIRA_SOCKET", "off", 1);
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

tl::expected<void, std::string> run(const std::string& command, const RunOptions& options, const std::string& trace) {
    sigset_t signals;
    sigset_t before;
    sigemptyset(&signals);
    for (const int signal : {SIGCHLD, SIGINT, SIGTERM})
        sigaddset(&signals, signal);
    sigprocmask(SIG_BLOCK, &signals, &before);

    const pid_t child = fork();
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &before, nullptr);
        becomeCommand(command, options, trace);
    }
    tl::expected<void, std::string> outcome = tl::make_unexpected(std::string("cannot start it: ") + strerror(errno));
    if (child > 0) {
        setpgid(child, child);
        outcome = await(child, signals, options.timeoutSeconds);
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

} // namespace

tl::expected<TracedRun, std::string> readTrace(std::istream& trace) {
    TracedRun launches;
    std::string line;
    for (std::size_t number = 1; std::getline(trace, line); ++number) {
        try {
            const auto event = nlohmann::json::parse(line);
            if (event.at("event") == "launch" && event.contains("iterations"))
                launches.push_back(launchOf(event));
        } catch (const nlohmann::json::exception& error) {
            return tl::make_unexpected("line " + std::to_string(number) + " of its trace: " + error.what());
        }
    }
    return launches;
}

tl::expected<TracedRun, std::string> runTraced(const std::string& command, const RunOptions& options) {
    const TraceFile file;
    if (!file.exists())
        return tl::make_unexpected(std::string("cannot make a file for its trace: ") + strerror(errno));
    return run(command, options, file.path()).and_then([&] {
        std::ifstream trace(file.path());
        return readTrace(trace);
    });
}

} // namespace aira::train
