#include "service/metrics.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace aira::airad {
namespace {

using Status = nlohmann::ordered_json;

class Exposition {
public:
    /// Begins a metric. A name that ends in `_total` is a counter.
    Exposition& metric(const std::string& name, const char* help) {
        name_ = "aira_" + name;
        text += "# HELP " + name_ + ' ' + help + "\n# TYPE " + name_;
        text += name.ends_with("_total") ? " counter\n" : " gauge\n";
        return *this;
    }

    void sample(const Status& value, std::initializer_list<std::pair<const char*, std::string>> labels = {}) {
        if (!value.is_number())
            return;
        text += name_;
        char separator = '{';
        for (const auto& [label, content] : labels)
            text += std::exchange(separator, ',') + std::string(label) + "=\"" + escaped(content) + '"';
        text += (separator == ',' ? "} " : " ") + value.dump() + '\n';
    }

    std::string text;

private:
    static std::string escaped(const std::string& content) {
        std::string result;
        for (const char character : content) {
            if (character == '\\' || character == '"' || character == '\n')
                result += '\\';
            result += character == '\n' ? 'n' : character;
        }
        return result;
    }

    std::string name_;
};

void addClients(Exposition& out, const Status& clients, const Totals& totals) {
    out.metric("clients", "Registered programs, by state and by the device of their latest launch.");
    for (const char* state : {"running", "idle"}) {
        for (const char* device : {"cpu", "gpu", "emu"}) {
            const auto matches = [&](const Status& client) {
                return client.at("state") == state && client.at("device") == device;
            };
            out.sample(std::count_if(clients.begin(), clients.end(), matches), {{"state", state}, {"device", device}});
        }
    }

    std::uint64_t threads = 0;
    std::uint64_t resident = 0;
    std::uint64_t launches = totals.launchesOfDeparted;
    for (const Status& client : clients) {
        if (client.at("state") == "running" && client.at("device") == "cpu")
            threads += client.at("threads").get<std::uint64_t>();
        resident += client.at("resident_bytes").get<std::uint64_t>();
        launches += client.at("launches").get<std::uint64_t>();
    }
    out.metric("granted_threads", "Threads granted to the programs that are running on the CPU.").sample(threads);
    out.metric("resident_bytes", "Data that programs keep on devices.").sample(resident);
    out.metric("launches_total", "Launches that the daemon has seen.").sample(launches);
    out.metric("registrations_total", "Programs that have registered.").sample(totals.joined);
    out.metric("refusals_total", "Registrations that were refused for lack of room.").sample(totals.refused);
}

void addGpus(Exposition& out, const Status& gpus) {
    const auto add = [&](const char* name, const char* key, const char* help) {
        out.metric(name, help);
        for (const Status& gpu : gpus)
            out.sample(gpu.at(key), {{"uuid", gpu.at("uuid")}, {"name", gpu.at("name")}});
    };
    add("gpu_running_clients", "running", "The length of the GPU's running list.");
    add("gpu_memory_size_bytes", "total_bytes", "The GPU's memory.");
    add("gpu_memory_free_bytes", "free_bytes", "The GPU's free memory.");
    add("gpu_power_watts", "power_watts", "The power that the GPU draws.");
}

} // namespace

std::string formatMetrics(const std::string& status, const Totals& totals) {
    const Status json = Status::parse(status);
    Exposition out;
    out.metric("info", "The daemon's version and policy.")
        .sample(1, {{"version", AIRA_VERSION}, {"policy", json.at("policy")}});
    out.metric("cores", "The cores that the daemon shares.").sample(json.at("cores"));
    out.metric("foreign_load_cores", "Cores busy with other work while clients run.").sample(json.at("foreign_load"));
    addClients(out, json.at("clients"), totals);
    addGpus(out, json.at("gpus"));
    return out.text;
}

} // namespace aira::airad
