/// The daemon's status, for `aira status`, `aira top` and `aira doctor`. docs/daemon.md describes the fields.
#pragma once

#include <tl/expected.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace aira::cli {

/// Its texts are safe to print.
struct DaemonStatus {
    struct Gpu {
        std::string uuid;
        std::string name;
        std::uint64_t totalBytes = 0;
        std::uint64_t freeBytes = 0;
        int running = 0;
        std::optional<double> watts;
    };

    struct Client {
        int pid = 0;
        unsigned uid = 0;
        std::string command;
        std::string state;
        std::string priority;
        std::string device;
        std::string gpu; ///< The UUID of the one that it may use; empty for none.
        int threads = 0;
        int team = 0;
        std::uint64_t launches = 0;
        std::uint64_t residentBytes = 0;
    };

    std::string json; ///< As the daemon sent it.
    int pid = 0;
    std::string policy;
    int cores = 0;
    int running = 0;
    double foreignLoad = 0;
    std::vector<Gpu> gpus;
    std::vector<Client> clients;

    /// Waits for at most two seconds.
    static tl::expected<DaemonStatus, std::string> fetch();
};

} // namespace aira::cli
