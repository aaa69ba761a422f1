#include "config/config.hpp"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <sstream>
#include <stdexcept>

namespace aira::airad {
namespace {

using Json = nlohmann::json;
using Error = tl::unexpected<std::string>;
using Result = tl::expected<void, std::string>;

constexpr int kMostObjects = 100;

Result readNumber(const Json& value, int least, int most, int& number) {
    if (!value.is_number_integer() || value.get<double>() < least || value.get<double>() > most)
        return Error("must be a whole number from " + std::to_string(least) + " to " + std::to_string(most));
    number = value.get<int>();
    return {};
}

Result readText(const Json& value, std::string& text) {
    text = value.is_string() ? value.get<std::string>() : "";
    if (text.empty() || text.find('\0') != std::string::npos)
        return Error("must be a string that is not empty");
    return {};
}

Result readFlag(const Json& value, bool& flag) {
    if (!value.is_boolean())
        return Error("must be true or false");
    flag = value.get<bool>();
    return {};
}

template <typename Entry>
Result readIds(const Json& value, Entry* (*lookUp)(const char*), id_t Entry::* id, std::vector<id_t>& ids) {
    constexpr const char* kExpected = "must be an array of names and numeric ids";
    if (!value.is_array())
        return Error(kExpected);
    ids.clear();
    for (const Json& item : value) {
        if (item.is_number_unsigned() && item.get<std::uint64_t>() < std::numeric_limits<id_t>::max())
            ids.push_back(item.get<id_t>());
        else if (std::string name; !readText(item, name))
            return Error(kExpected);
        else if (const Entry* entry = lookUp(name.c_str()))
            ids.push_back(entry->*id);
        else
            return Error("this machine does not know '" + name + "'");
    }
    return {};
}

Result readVersion(const Json& value, Config& /*config*/) {
    return value == 1 ? Result() : Error("this airad reads only version 1");
}

const std::map<std::string, Result (*)(const Json&, Config&)> kKeys{
    {"version", readVersion},
    {"policy", [](const Json& value, Config& config) { return readText(value, config.policy); }},
    {"cores", [](const Json& value, Config& config) { return readNumber(value, 1, kMostCores, config.cores); }},
    {"power_budget",
     [](const Json& value, Config& config) { return readNumber(value, 1, kMostWatts, config.powerBudget); }},
    {"model", [](const Json& value, Config& config) { return readText(value, config.model); }},
    {"high_priority_users",
     [](const Json& value, Config& config) {
         return readIds(value, getpwnam, &passwd::pw_uid, config.highPriorityUsers);
     }},
    {"high_priority_groups",
     [](const Json& value, Config& config) {
         return readIds(value, getgrnam, &group::gr_gid, config.highPriorityGroups);
     }},
    {"max_clients_per_user",
     [](const Json& value, Config& config) { return readNumber(value, 1, 1'000'000, config.maxClientsPerUser); }},
    {"log_clients", [](const Json& value, Config& config) { return readFlag(value, config.logClients); }},
};

std::string unknownKey() {
    std::string known;
    for (const auto& [key, read] : kKeys)
        known += (known.empty() ? "" : ", ") + key;
    return "unknown key; the keys are " + known;
}

std::string place(const std::string& path, std::string_view text, std::size_t offset) {
    return path + ":" + std::to_string(1 + std::ranges::count(text.substr(0, offset), '\n')) + ": ";
}

/// Drops the library's own code and position from a message such as "[json.exception...] parse error at ...: text".
std::string_view explanation(std::string_view message) {
    const std::size_t colon = message.find(": ");
    return message.substr((colon != std::string_view::npos ? colon : message.find("] ")) + 2);
}

/// Parsed values do not remember their lines, so each key's is noted as the parser passes it.
tl::expected<Json, std::string> parseKeys(const std::string& text, const std::string& path, Config& config) {
    if (const std::size_t zero = text.find('\0'); zero != std::string::npos) // The parser would take it for the end.
        return Error(place(path, text, zero) + "it holds a zero byte; save it as UTF-8");
    std::istringstream stream(text);
    const auto here = [&] {
        const std::streamoff consumed = stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
        return place(path, text, std::max<std::streamoff>(consumed - 1, 0));
    };
    std::string problem;
    std::string latestKey;
    int objects = 0;
    const auto noteKey = [&](int depth, Json::parse_event_t event, Json& parsed) {
        // With a callback, the parser's time goes with the square of their number.
        if (event == Json::parse_event_t::object_start && ++objects > kMostObjects)
            throw std::length_error(here() + "more than the limit of " + std::to_string(kMostObjects) + " objects");
        if (depth != 1 || event != Json::parse_event_t::key || !problem.empty())
            return true;
        latestKey = parsed.get<std::string>();
        const std::string origin = here() + '"' + latestKey + "\": ";
        if (!kKeys.contains(latestKey))
            problem = origin + unknownKey();
        else if (!config.origins.emplace(latestKey, origin).second)
            problem = origin + "is given twice";
        return true;
    };
    try {
        Json document = Json::parse(stream, noteKey, /*allow_exceptions=*/true, /*ignore_comments=*/true);
        if (problem.empty())
            return document;
    } catch (const std::length_error& error) {
        return Error(error.what());
    } catch (const Json::exception& error) {
        if (problem.empty())
            problem = here() + (latestKey.empty() ? "" : "after \"" + latestKey + "\": ") +
                      std::string(explanation(error.what()));
    }
    return Error(problem);
}

std::string besideFile(const std::string& file, const std::string& path) {
    return path.starts_with('/') ? path : file.substr(0, file.rfind('/') + 1) + path;
}

} // namespace

std::vector<uid_t> Config::rootAndOurselves() {
    return {0, geteuid()};
}

bool Config::allowsHighPriority(const Peer& peer) const {
    return std::ranges::find(highPriorityUsers, peer.user) != highPriorityUsers.end() ||
           std::ranges::find_first_of(highPriorityGroups, peer.groups) != highPriorityGroups.end();
}

tl::expected<Config, std::string> parseConfig(const std::string& text, const std::string& path) {
    Config config;
    const auto document = parseKeys(text, path, config);
    if (!document)
        return Error(document.error());
    if (!document->is_object())
        return Error(path + ":1: the configuration must be a JSON object");
    for (const auto& [key, origin] : config.origins)
        if (const Result read = kKeys.at(key)(document->at(key), config); !read)
            return Error(origin + read.error());

    if (!config.model.empty())
        config.model = besideFile(path, config.model);
    if (config.policy.find('/') != std::string::npos)
        config.policy = besideFile(path, config.policy);
    return config;
}

} // namespace aira::airad
