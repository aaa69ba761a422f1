#include "service/output.hpp"

#include "machine/gpus.hpp"
#include "protocol/gpu_uuid.hpp"

#include <poll.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include <cmath>
#include <ctime>

namespace aira::airad {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kStatusVersion = 1;

/// Keeps a line well inside what a pipe that polls writable takes without blocking.
constexpr std::size_t kLongestLogValue = 600;

/// Commands and paths need not be UTF-8.
std::string dump(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string timestamp() {
    const std::time_t now = std::time(nullptr);
    std::tm parts{};
    std::array<char, 32> text{};
    std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &parts));
    return text.data();
}

double rounded(double value) {
    return std::round(value * 100) / 100;
}

Json describe(const Scheduler& scheduler, const ClientDetails& details) {
    constexpr std::array kDevices{"cpu", "gpu", "emu"};
    const Client& client = scheduler.client(details.id);
    const Decision& decision = scheduler.decision(details.id);
    Json json;
    json["pid"] = details.pid;
    json["device"] = kDevices.at(static_cast<std::size_t>(details.device));
    json["threads"] = decision.grant.threads;
    json["state"] = client.usage.running() ? "running" : "idle";
    json["priority"] = client.highPriority ? "high" : "normal";
    json["uid"] = client.user;
    json["command"] = details.command;
    json["launches"] = details.launches;
    json["team"] = client.usage.teamUsed;
    json["waiting"] = details.passive ? "passive" : "default";
    json["gpu"] = nullptr;
    if (decision.gpu != kNone && decision.grant.gpuAllowed)
        json["gpu"] = protocol::formatUuid(scheduler.machine().gpus[decision.gpu].uuid);
    json["rest"] = rounded(decision.rest);
    json["resident_bytes"] = client.usage.residentBytes;
    return json;
}

} // namespace

void log(Severity severity, const char* event, std::initializer_list<LogField> fields) {
    constexpr std::array kLevels{"info", "warning", "error"};
    static std::uint64_t dropped = 0;

    Json json;
    json["time"] = timestamp();
    json["level"] = kLevels.at(static_cast<std::size_t>(severity));
    json["event"] = event;
    for (const LogField& field : fields) {
        if (const auto* text = std::get_if<std::string>(&field.value))
            json[field.name] = text->substr(0, kLongestLogValue);
        else
            json[field.name] = std::get<std::int64_t>(field.value);
    }
    if (dropped > 0)
        json["lines_dropped"] = dropped;

    const std::string line = dump(json) + '\n';
    pollfd output{STDERR_FILENO, POLLOUT, 0};
    const bool written = poll(&output, 1, 0) > 0 && write(STDERR_FILENO, line.data(), line.size()) > 0;
    dropped = written ? 0 : dropped + 1;
}

std::string formatStatus(const Scheduler& scheduler, const std::string& policy, const std::string& model,
                         std::span<const ClientDetails> clients, std::span<const std::optional<double>> gpuWatts) {
    const Situation situation = scheduler.situation();
    Json json;
    json["version"] = kStatusVersion;
    json["policy"] = policy;
    json["cores"] = situation.cores;
    json["pid"] = getpid();
    json["model"] = model.empty() ? Json() : Json(model);
    json["running"] = situation.cpu.length;
    json["foreign_load"] = rounded(situation.foreignLoad);
    if (const Power& power = scheduler.power(); scheduler.powerBudget() > 0) {
        json["power_budget_watts"] = scheduler.powerBudget();
        json["power_watts"] = power.seconds > 0 ? Json(rounded(power.watts)) : Json();
        json["power_watts_are"] = power.measured ? "measured" : "estimated";
    }
    json["gpus"] = Json::array();
    for (std::size_t i = 0; i < situation.gpus.size(); ++i) {
        const GpuDescription& description = scheduler.machine().gpus[i];
        Json& gpu = json["gpus"].emplace_back();
        gpu["uuid"] = protocol::formatUuid(description.uuid);
        gpu["name"] = description.name;
        gpu["total_bytes"] = description.totalBytes;
        gpu["free_bytes"] = situation.gpus[i].freeBytes;
        gpu["running"] = situation.gpus[i].running.length;
        gpu["power_watts"] = gpuWatts[i] ? Json(*gpuWatts[i]) : Json();
    }
    Json& list = json["clients"] = Json::array();
    for (const ClientDetails& details : clients)
        list.push_back(describe(scheduler, details));
    return dump(json);
}

} // namespace aira::airad
