/// The JSON that the daemon writes: its log and its status.
#pragma once

#include "scheduler/scheduler.hpp"

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <variant>

namespace aira::airad {

enum class Severity { Info, Warning, Error };

struct LogField {
    const char* name;
    std::variant<std::int64_t, std::string> value;
};

/// One JSON line on stderr. If nobody is reading, lines are dropped and counted, and the daemon goes on.
void log(Severity severity, const char* event, std::initializer_list<LogField> fields = {});

/// What the status says of a client beyond what the scheduler knows.
struct ClientDetails {
    ClientId id = 0;
    int pid = 0;
    std::string command;
    protocol::Device device = protocol::Device::Cpu;
    std::uint64_t launches = 0;
    bool passive = false;
};

std::string formatStatus(const Scheduler& scheduler, const std::string& policy, const std::string& model,
                         std::span<const ClientDetails> clients, std::span<const std::optional<double>> gpuWatts);

} // namespace aira::airad
