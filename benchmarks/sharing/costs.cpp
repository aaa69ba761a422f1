// What a prediction, a launch under a lease and an idle client cost. Usage: costs TREE, where TREE holds bin/airad.

#include "client/client.hpp"
#include "predictor/model.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <thread>

namespace {

using namespace aira;
using namespace std::chrono_literals;

constexpr int kClients = 1000;
constexpr auto kIdleTime = 2s;

[[noreturn]] void fail(const std::string& problem) {
    std::fprintf(stderr, "costs: %s\n", problem.c_str());
    std::exit(1);
}

/// The median of many short batches, which a busy machine disturbs less than it does a mean.
template <class Call>
double nanosecondsFor(Call call) {
    constexpr int kBatch = 200;
    std::array<double, 501> batches{};
    for (double& batch : batches) {
        const auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < kBatch; ++i)
            call(i);
        batch = std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() / kBatch;
    }
    std::ranges::sort(batches);
    return batches[batches.size() / 2];
}

/// The child ends when this process does, however that happens.
template <class Body>
pid_t spawn(Body body) {
    const pid_t parent = getpid();
    const pid_t child = fork();
    if (child < 0)
        fail("cannot start another process");
    if (child == 0) {
        if (prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 && getppid() == parent)
            body();
        _exit(1);
    }
    return child;
}

bool registers() {
    for (int attempt = 0; attempt < 1000 && !client::terms().governed; ++attempt)
        std::this_thread::sleep_for(10ms);
    return client::terms().governed;
}

/// The number after `key` in one of a process's files; with no key, the first.
double figureOf(pid_t process, const char* file, const std::string& key = "") {
    std::ifstream stream("/proc/" + std::to_string(process) + '/' + file);
    for (std::string word; word != key && stream >> word;) {
    }
    double value = 0;
    if (!(stream >> value))
        fail(std::string("cannot read the daemon's ") + file);
    return value;
}

void timePrediction(const std::string& tree) {
    const auto model = Model::load(tree + "/bin/" + kPretrainedModel);
    if (!model) {
        std::fprintf(stderr, "costs: no prediction is timed: %s\n", model.error().c_str());
        return;
    }
    Features features{40, 9, 12, 3, 5, 1, 1, 2, 2, 0, 8e6, 4e6, 400, 120, 480, 3, 1e6, 16};
    std::printf("a prediction: %.0f ns\n", nanosecondsFor([&](int i) {
                    features.workItems = 1000.0 * (i + 1);
                    if (model->predict(features).cpuSeconds <= 0)
                        fail("the model predicts no time");
                }));
}

void timeLaunch() {
    std::printf("a launch under a lease: %.0f ns\n", nanosecondsFor([](int) {
                    if (!client::terms().governed)
                        fail("the lease has lapsed");
                    client::beginCpu({.cpuSeconds = 1e-4}, {2, true});
                    client::endCpu();
                }));
}

void holdClients(pid_t daemon) {
    std::array<int, 2> answers{};
    if (pipe2(answers.data(), O_CLOEXEC) != 0)
        fail("cannot make a pipe");
    for (int i = 0; i < kClients; ++i) {
        spawn([&] {
            if (const bool registered = registers(); write(answers[1], &registered, 1) == 1)
                pause();
        });
        if (bool registered = false; read(answers[0], &registered, 1) != 1 || !registered)
            fail("client " + std::to_string(i + 1) + " could not register");
    }
    std::this_thread::sleep_for(1s); // They leave the running list.
    const double before = figureOf(daemon, "schedstat");
    std::this_thread::sleep_for(kIdleTime);
    std::printf("airad with %d idle clients: %.1f MB at most, and %.0f ns of CPU in %d s\n", kClients,
                figureOf(daemon, "status", "VmHWM:") * 1024 / 1e6, figureOf(daemon, "schedstat") - before,
                static_cast<int>(kIdleTime.count()));
}

} // namespace

int main(int argc, char** argv) {
    if (argc != 2)
        fail("usage: costs TREE, where TREE holds bin/airad");
    timePrediction(argv[1]);

    std::string folder = std::filesystem::temp_directory_path() / "aira-XXXXXX";
    if (mkdtemp(folder.data()) == nullptr)
        fail("cannot make " + folder);
    const std::string socket = folder + "/airad.sock";
    const std::string airad = std::string(argv[1]) + "/bin/airad";
    setenv("AIRA_SOCKET", socket.c_str(), 1);
    const pid_t daemon = spawn([&] { execl(airad.c_str(), "airad", "--socket", socket.c_str(), nullptr); });
    if (!registers())
        fail(airad + " does not answer");
    timeLaunch();
    holdClients(daemon);
    kill(daemon, SIGTERM);
    waitpid(daemon, nullptr, 0);
    std::filesystem::remove_all(folder);
}
