#include "config/settings.hpp"

#include "policies/registry.hpp"
#include "predictor/sealed_file.hpp"

#include <filesystem>

namespace aira::airad {
namespace {

using Error = tl::unexpected<std::string>;

constexpr std::size_t kLargestConfig = std::size_t{1} << 20;

tl::expected<Config, std::string> loadConfig(const std::string& path) {
    if (path.empty())
        return Config();
    const auto text = readWholeFile(path, kLargestConfig);
    if (!text)
        return Error(path + ": " + text.error());
    return parseConfig(*text, path);
}

void applyOptions(const Options& options, Config& config) {
    if (!options.policy.empty()) {
        config.policy = options.policy;
        config.origins.erase("policy");
    }
    if (!options.model.empty()) {
        config.model = options.model;
        config.origins.erase("model");
    }
    if (options.cores > 0)
        config.cores = options.cores;
    if (options.powerBudget > 0)
        config.powerBudget = options.powerBudget;
}

std::string pretrainedModel() {
    std::error_code error;
    const auto path = std::filesystem::read_symlink("/proc/self/exe", error).parent_path() / kPretrainedModel;
    return std::filesystem::exists(path, error) ? path.lexically_normal() : "";
}

} // namespace

tl::expected<Settings, std::string> loadSettings(const Options& options) {
    auto config = loadConfig(options.config);
    if (!config)
        return Error(config.error());
    applyOptions(options, *config);

    auto policy = makePolicy(config->policy);
    if (!policy)
        return Error(config->origins["policy"] + policy.error());

    if (config->model.empty())
        config->model = pretrainedModel();
    const auto model = config->model.empty() ? Model() : Model::load(config->model);
    if (!model)
        return Error(config->origins["model"] + model.error());
    return Settings{std::move(*config), std::move(*policy), *model};
}

} // namespace aira::airad
