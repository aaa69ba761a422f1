#include "process.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace aira::driver {
namespace {

constexpr int kCannotStart = 127;
constexpr int kSignalled = 128;
constexpr std::array kEndingSignals = {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM};

std::atomic<int> pendingSignal;
std::array<std::atomic<pid_t>, 2> runningChildren; // 0 where there is none

void forwardPendingSignal() {
    for (const pid_t child : runningChildren)
        if (child && pendingSignal)
            kill(child, pendingSignal);
}

void onSignal(int number) {
    const int savedErrno = errno;
    pendingSignal = number;
    forwardPendingSignal();
    errno = savedErrno;
}

std::vector<char*> argumentVector(const Words& command) {
    std::vector<char*> pointers;
    for (const std::string& word : command)
        pointers.push_back(const_cast<char*>(word.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

Words environmentWith(const Words& variables) {
    Words all = variables;
    for (char** entry = environ; *entry; ++entry) {
        const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
        if (std::ranges::none_of(variables, [&](const std::string& variable) { return variable.starts_with(name); }))
            all.emplace_back(*entry);
    }
    return all;
}

Outcome cannotStart(const Words& command, int error, Output output) {
    const std::string message = "cannot run " + command.front() + ": " + std::strerror(error) + "\n";
    if (output == Output::Captured)
        return {kCannotStart, message};
    std::fprintf(stderr, "%s: error: %s", program_invocation_short_name, message.c_str());
    return {kCannotStart, ""};
}

int waitFor(pid_t child) {
    pid_t none = 0;
    auto& runningChild = runningChildren.at(runningChildren[0].compare_exchange_strong(none, child) ? 0 : 1);
    runningChild = child;
    forwardPendingSignal(); // it may have come while the child was being started
    int status = 0;
    pid_t ended = 0;
    do {
        ended = waitpid(child, &status, 0);
    } while (ended < 0 && errno == EINTR);
    runningChild = 0;
    if (ended < 0)
        return kCannotStart;
    return WIFSIGNALED(status) ? kSignalled + WTERMSIG(status) : WEXITSTATUS(status);
}

std::string readFromStart(int descriptor) {
    std::string text;
    std::array<char, 4096> buffer;
    while (true) {
        const ssize_t count = pread(descriptor, buffer.data(), buffer.size(), static_cast<off_t>(text.size()));
        if (count <= 0)
            return text;
        text.append(buffer.data(), count);
    }
}

} // namespace

Outcome run(const Words& command, Output output, const Words& variables) {
    if (pendingSignal)
        return {kSignalled + pendingSignal, ""};

    // A file rather than a pipe, so that a grandchild which outlives the command cannot keep us waiting.
    const bool captured = output == Output::Captured;
    const int capture = captured ? memfd_create("output", MFD_CLOEXEC) : -1;
    if (captured && capture < 0)
        return cannotStart(command, errno, output);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (captured) {
        posix_spawn_file_actions_adddup2(&actions, capture, STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&actions, capture, STDERR_FILENO);
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    }
    pid_t child = 0;
    const int error = posix_spawnp(&child, command[0].c_str(), &actions, nullptr, argumentVector(command).data(),
                                   argumentVector(environmentWith(variables)).data());
    posix_spawn_file_actions_destroy(&actions);

    Outcome outcome = error ? cannotStart(command, error, output) : Outcome{waitFor(child), ""};
    if (captured) {
        outcome.output += readFromStart(capture);
        close(capture);
    }
    return outcome;
}

int replaceProcess(const Words& command) {
    execv(command[0].c_str(), argumentVector(command).data());
    return cannotStart(command, errno, Output::Shown).status;
}

DeferredSignals::DeferredSignals() {
    std::signal(SIGCHLD, SIG_DFL); // were it ignored, children would leave no status
    for (const int number : kEndingSignals)
        if (std::signal(number, onSignal) == SIG_IGN) // as under nohup
            std::signal(number, SIG_IGN);
}

DeferredSignals::~DeferredSignals() {
    if (const int number = pendingSignal) {
        std::signal(number, SIG_DFL);
        std::raise(number);
    }
}

bool DeferredSignals::pending() {
    return pendingSignal != 0;
}

} // namespace aira::driver
