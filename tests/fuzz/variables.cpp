/// Any value of any of libaira's variables is taken within its range, or is complained of and changes nothing.
#include "dispatch/settings.hpp"
#include "fuzz.hpp"

using namespace aira;

void fuzz(std::string_view bytes) {
    const std::string value(bytes);
    for (const Variable& variable : variables()) {
        std::vector<std::string> problems;
        const Settings settings = readSettings(
            [&](std::string_view name) { return name == variable.name ? value.c_str() : nullptr; }, problems);
        REQUIRE(settings.deviceShare >= 0 && settings.deviceShare < 1);
        REQUIRE(!settings.otherDevices || settings.otherDevices->size() <= 16);
        if (problems.empty())
            continue;
        const Settings usual;
        REQUIRE(problems.front().starts_with(variable.name));
        REQUIRE(settings.device == usual.device && settings.deviceMemory == usual.deviceMemory);
        REQUIRE(settings.hugePages == usual.hugePages && settings.quickExit == usual.quickExit);
    }
}
