#include "ask_daemon.hpp"
#include "commands.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstdio>

namespace aira::cli {
namespace {

using Json = nlohmann::json;

constexpr std::chrono::seconds kPatience{2};

/// Another user chooses a command's name, and must not get to send codes to this user's terminal.
std::string printable(const Json& value) {
    std::string text = value.get<std::string>();
    std::ranges::replace_if(text, [](char character) { return character < ' ' || character > '~'; }, '?');
    return text;
}

long mebibytes(const Json& bytes) {
    return bytes.get<long>() >> 20;
}

void printTable(const Json& status) {
    std::printf("policy %s, %d cores, %d running on them, foreign load %.1f\n", printable(status.at("policy")).c_str(),
                status.at("cores").get<int>(), status.at("running").get<int>(),
                status.at("foreign_load").get<double>());
    for (const Json& gpu : status.at("gpus"))
        std::printf("%s %s, %ld of %ld MiB free, %d running\n", printable(gpu.at("uuid")).c_str(),
                    printable(gpu.at("name")).c_str(), mebibytes(gpu.at("free_bytes")),
                    mebibytes(gpu.at("total_bytes")), gpu.at("running").get<int>());
    if (status.at("clients").empty()) {
        std::puts("no clients");
        return;
    }
    std::puts("\n    PID    UID  STATE    PRIORITY  DEVICE  THREADS    LAUNCHES  COMMAND");
    for (const Json& client : status.at("clients"))
        std::printf("%7d %6ld  %-7s  %-8s  %-6s  %7d  %10lu  %s\n", client.at("pid").get<int>(),
                    client.at("uid").get<long>(), printable(client.at("state")).c_str(),
                    printable(client.at("priority")).c_str(), printable(client.at("device")).c_str(),
                    client.at("threads").get<int>(), client.at("launches").get<unsigned long>(),
                    printable(client.at("command")).c_str());
}

} // namespace

int status(Arguments arguments) {
    for (const std::string argument : arguments)
        if (argument != "--json")
            return badUsage("status: unknown option '" + argument + "'");
    const bool asJson = !arguments.empty();

    const auto reply = ask<protocol::StatusReply>(protocol::StatusRequest{}, kPatience);
    if (!reply) {
        complain(reply.error());
        return kFailure;
    }
    if (asJson) {
        std::puts(reply->json.c_str());
        return 0;
    }
    try {
        printTable(Json::parse(reply->json));
        return 0;
    } catch (const Json::exception& error) {
        complain(std::string("cannot read the daemon's status: ") + error.what());
        return kFailure;
    }
}

} // namespace aira::cli
