/// A configuration is either refused with its line, or read to its end and holds only values that the daemon can use.
#include "config/config.hpp"
#include "fuzz.hpp"

using namespace aira::airad;

void fuzz(std::string_view bytes) {
    const auto config = parseConfig(std::string(bytes), "folder/file");
    if (!config) {
        REQUIRE(config.error().starts_with("folder/file:"));
        return;
    }
    REQUIRE(!parseConfig(std::string(bytes) + "\nmore", "folder/file"));
    REQUIRE(config->cores >= 0 && config->cores <= kMostCores && config->maxClientsPerUser > 0);
    REQUIRE(!config->policy.empty() && (config->policy + config->model).find('\0') == std::string::npos);
}
