#include "commands.hpp"
#include "daemon_status.hpp"
#include "flags.hpp"

#include <cstdio>

namespace aira::cli {
namespace {

void printTable(const DaemonStatus& status) {
    std::printf("policy %s, %d cores, %d running on them, foreign load %.1f\n", status.policy.c_str(), status.cores,
                status.running, status.foreignLoad);
    for (const DaemonStatus::Gpu& gpu : status.gpus)
        std::printf("%s %s, %lu of %lu MiB free, %d running\n", gpu.uuid.c_str(), gpu.name.c_str(), gpu.freeBytes >> 20,
                    gpu.totalBytes >> 20, gpu.running);
    if (status.clients.empty()) {
        std::puts("no clients");
        return;
    }
    std::puts("\n    PID    UID  STATE    PRIORITY  DEVICE  THREADS    LAUNCHES  COMMAND");
    for (const DaemonStatus::Client& client : status.clients)
        std::printf("%7d %6u  %-7s  %-8s  %-6s  %7d  %10lu  %s\n", client.pid, client.uid, client.state.c_str(),
                    client.priority.c_str(), client.device.c_str(), client.threads, client.launches,
                    client.command.c_str());
}

} // namespace

int status(Arguments arguments) {
    const auto flags = Flags::parse(arguments, {"--json"}, {}, 0);
    if (!flags)
        return badUsage("status: " + flags.error());
    const auto status = DaemonStatus::fetch();
    if (!status) {
        complain(status.error());
        return kFailure;
    }
    if (flags->options.contains("--json"))
        std::puts(status->json.c_str());
    else
        printTable(*status);
    return 0;
}

} // namespace aira::cli
