#pragma once

#include "machine/process.hpp"

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace aira::airad {

inline constexpr int kMostCores = 65536;
inline constexpr int kMostWatts = 1'000'000;

/// The contents of a configuration file.
struct Config {
    std::string policy = "auto";
    int cores = 0;       ///< 0: all that the daemon may use.
    int powerBudget = 0; ///< In watts; 0: none.
    std::string model;   ///< Empty: the pretrained one.
    std::vector<uid_t> highPriorityUsers = rootAndOurselves();
    std::vector<gid_t> highPriorityGroups;
    int maxClientsPerUser = 2048;
    bool logClients = false;

    /// For each key that a file set, the start of a message about it, such as `airad.json:3: "cores": `.
    std::map<std::string, std::string> origins;

    [[nodiscard]] bool allowsHighPriority(const Peer& peer) const;

    static std::vector<uid_t> rootAndOurselves();
};

/// Relative paths in the text are taken from the folder of `path`. An error names the file, the line and the key.
tl::expected<Config, std::string> parseConfig(const std::string& text, const std::string& path);

} // namespace aira::airad
