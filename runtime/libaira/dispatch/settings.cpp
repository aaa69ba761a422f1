#include "dispatch/settings.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace aira {
namespace {

/// Values are often pasted with a space, or come from a file with Windows line ends.
std::string_view trimmed(std::string_view text) {
    constexpr std::string_view kSpace = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
    return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

/// Not std::tolower, which depends on the program's locale.
std::string keyword(std::string_view text) {
    std::string result(trimmed(text));
    for (char& c : result)
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return result;
}

bool parseDevice(std::string_view value, Settings& settings) {
    struct Name {
        std::string_view text;
        DeviceChoice device;
    };
    constexpr std::array<Name, 6> kNames{{{"auto", DeviceChoice::Auto},
                                          {"cpu", DeviceChoice::Cpu},
                                          {"gpu", DeviceChoice::Gpu},
                                          {"emu", DeviceChoice::Emu},
                                          {"cpu+gpu", DeviceChoice::Gpu},
                                          {"cpu+emu", DeviceChoice::Emu}}};
    const std::string word = keyword(value);
    const auto* name = std::ranges::find(kNames, word, &Name::text);
    if (name == kNames.end())
        return false;
    settings.device = name->device;
    settings.split = word.starts_with("cpu+");
    return true;
}

template <auto Settings::* Member>
bool parseBytes(std::string_view value, Settings& settings) {
    const std::string word = keyword(value);
    double amount = 0;
    const char* end = word.data() + word.size();
    const auto [unitBegin, error] = std::from_chars(word.data(), end, amount, std::chars_format::fixed);
    std::string_view unit = trimmed({unitBegin, end});

    constexpr std::string_view kPrefixes = "kmgt";
    if (const std::size_t power = unit.empty() ? unit.npos : kPrefixes.find(unit.front()); power != unit.npos) {
        amount *= static_cast<double>(std::uint64_t{1} << (10 * (power + 1)));
        unit.remove_prefix(unit.substr(1) == "ib" ? 2 : 1);
    }
    constexpr double kLimit = 0x1p63;
    const bool inRange = amount >= 0 && amount < kLimit; // Not for a NaN.
    if (error != std::errc() || !inRange || (!unit.empty() && unit != "b"))
        return false;
    settings.*Member = static_cast<std::uint64_t>(amount);
    return true;
}

bool parseOtherDevices(std::string_view value, Settings& settings) {
    constexpr std::size_t kMostDevices = 16;
    constexpr int kLargestNumber = 1000;
    std::vector<int> numbers;
    for (std::size_t begin = keyword(value) == "off" ? value.npos : 0; begin <= value.size();) {
        const std::size_t end = std::min(value.find(',', begin), value.size());
        const std::string_view word = trimmed(value.substr(begin, end - begin));
        int& number = numbers.emplace_back(-1);
        if (std::from_chars(word.begin(), word.end(), number).ptr != word.end() || number < 0 ||
            number > kLargestNumber || numbers.size() > kMostDevices)
            return false;
        begin = end + 1;
    }
    settings.otherDevices = std::move(numbers);
    return true;
}

bool parseDeviceShare(std::string_view value, Settings& settings) {
    const std::string_view word = trimmed(value);
    double share = 0;
    const bool good = std::from_chars(word.begin(), word.end(), share).ptr == word.end() && share > 0 && share < 1;
    settings.deviceShare = good ? share : 0;
    return good;
}

bool parseHistory(std::string_view value, Settings& settings) {
    settings.historyFolder = keyword(value) == "off" ? "" : value;
    return true;
}

bool parseGoal(std::string_view value, Settings& settings) {
    if (const std::string_view word = trimmed(value); word.size() > 1 && word.front() == '@') {
        settings.goalFile = word.substr(1);
        return true;
    }
    const auto goal = power::parseGoal(value);
    settings.goal = goal.value_or(power::Goal());
    return goal.has_value();
}

template <std::string Settings::* Member>
bool parsePath(std::string_view value, Settings& settings) {
    settings.*Member = value;
    return true;
}

template <bool Settings::* Member>
bool parseSwitch(std::string_view value, Settings& settings) {
    const std::string word = keyword(value);
    const bool on = word == "1" || word == "on" || word == "true" || word == "yes";
    if (!on && word != "0" && word != "off" && word != "false" && word != "no")
        return false;
    settings.*Member = on;
    return true;
}

constexpr std::array<Variable, 20> kVariables{{
    {"AIRA_DEVICE", "auto, cpu, gpu, emu, cpu+gpu or cpu+emu", "auto", parseDevice},
    {"AIRA_DEVICE_MEMORY", "a size such as 512M or 1.5G", "no limit", parseBytes<&Settings::deviceMemory>},
    {"AIRA_WIRED_MEMORY", "a size such as 512M or 1.5G", "a quarter of the machine's",
     parseBytes<&Settings::wiredMemory>},
    {"AIRA_OTHER_DEVICES", "up to 16 numbers with commas, or off", "every other GPU", parseOtherDevices},
    {"AIRA_DEVICE_SHARE", "a number between 0 and 1", "by measurement", parseDeviceShare},
    {"AIRA_EXPLORE", "0 or 1", "0", parseSwitch<&Settings::explore>},
    {"AIRA_FUSE", "0 or 1", "1", parseSwitch<&Settings::fuse>},
    {"AIRA_GOAL", "a goal such as fastest under 150 W or least energy within 10 ms a call, or @FILE", "fastest",
     parseGoal},
    {"AIRA_HISTORY", "a folder, or off", "aira/history in the XDG cache", parseHistory},
    {"AIRA_HUGE_PAGES", "0 or 1", "1", parseSwitch<&Settings::hugePages>},
    {"AIRA_MODEL", "a *.model file", "the pretrained model", parsePath<&Settings::modelFile>},
    {"AIRA_PLUGINS", "shared libraries, with colons", "none", parsePath<&Settings::plugIns>},
    {"AIRA_POWERCAP", "a folder", "/sys/class/powercap", parsePath<&Settings::powercapFolder>},
    {"AIRA_QUICK_EXIT", "0 or 1", "1", parseSwitch<&Settings::quickExit>},
    {"AIRA_TRACE", "a file", "no trace", parsePath<&Settings::traceFile>},
    {"AIRA_TRACE_WAITS", "0 or 1", "1", parseSwitch<&Settings::traceWaits>},
    {"AIRA_PROFILE", "0 or 1", "0", parseSwitch<&Settings::profile>},
    {"AIRA_VERIFY", "0 or 1", "0", parseSwitch<&Settings::verify>},
    {"AIRA_SOCKET", "a path, or off", "the system's, else the user's", nullptr},
    {"AIRA_PRIORITY", "high", "regular", nullptr},
}};

std::string defaultHistoryFolder(const std::function<const char*(const char*)>& lookUp) {
    // The XDG specification says to ignore a relative path.
    if (const char* cache = lookUp("XDG_CACHE_HOME"); cache != nullptr && cache[0] == '/')
        return std::string(cache) + "/aira/history";
    if (const char* home = lookUp("HOME"); home != nullptr && home[0] == '/')
        return std::string(home) + "/.cache/aira/history";
    return "";
}

} // namespace

std::span<const Variable> variables() {
    return kVariables;
}

Settings readSettings(const std::function<const char*(const char*)>& lookUp, std::vector<std::string>& problems) {
    Settings settings;
    settings.historyFolder = defaultHistoryFolder(lookUp);
    for (const Variable& variable : kVariables) {
        const char* value = lookUp(variable.name);
        if (variable.parse == nullptr || value == nullptr || trimmed(value).empty() || variable.parse(value, settings))
            continue;
        problems.push_back(std::string(variable.name) + "=" + value + " is not valid: expected " +
                           std::string(variable.values) + "; using the default (" + std::string(variable.fallback) +
                           ")");
    }
    return settings;
}

} // namespace aira
