#include "daemon_status.hpp"

#include "ask_daemon.hpp"
#include "text.hpp"

#include <nlohmann/json.hpp>

namespace aira::cli {
namespace {

using Json = nlohmann::json;

DaemonStatus::Gpu readGpu(const Json& json) {
    const Json watts = json.value("power_watts", Json());
    return {.uuid = printable(json.at("uuid")),
            .name = printable(json.at("name")),
            .totalBytes = json.at("total_bytes"),
            .freeBytes = json.at("free_bytes"),
            .running = json.at("running"),
            .watts = watts.is_null() ? std::nullopt : std::optional(watts.get<double>())};
}

DaemonStatus::Client readClient(const Json& json) {
    return {.pid = json.at("pid"),
            .uid = json.at("uid"),
            .command = printable(json.at("command")),
            .state = printable(json.at("state")),
            .priority = printable(json.at("priority")),
            .device = printable(json.at("device")),
            .gpu = json.at("gpu").is_null() ? "" : printable(json.at("gpu")),
            .threads = json.at("threads"),
            .team = json.at("team"),
            .launches = json.at("launches"),
            .residentBytes = json.at("resident_bytes")};
}

} // namespace

tl::expected<DaemonStatus, std::string> DaemonStatus::fetch() {
    const auto reply = ask<protocol::StatusReply>(protocol::StatusRequest{}, std::chrono::seconds(2));
    if (!reply)
        return tl::make_unexpected(reply.error());
    try {
        const Json json = Json::parse(reply->json);
        DaemonStatus status;
        status.json = reply->json;
        status.pid = json.at("pid");
        status.policy = printable(json.at("policy"));
        status.cores = json.at("cores");
        status.running = json.at("running");
        status.foreignLoad = json.at("foreign_load");
        for (const Json& gpu : json.at("gpus"))
            status.gpus.push_back(readGpu(gpu));
        for (const Json& client : json.at("clients"))
            status.clients.push_back(readClient(client));
        return status;
    } catch (const Json::exception& error) {
        return tl::make_unexpected(std::string("cannot read the daemon's status: ") + error.what());
    }
}

} // namespace aira::cli
