#pragma once

#include "power/goal.hpp"

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace aira {

enum class DeviceChoice : std::uint8_t { Auto, Cpu, Gpu, Emu };

/// What the environment asks of libaira.
struct Settings {
    DeviceChoice device = DeviceChoice::Auto;
    bool split = false; ///< `cpu+gpu` or `cpu+emu`.
    std::uint64_t deviceMemory = UINT64_MAX;
    std::optional<std::uint64_t> wiredMemory;
    std::optional<std::vector<int>> otherDevices; ///< Empty for every other GPU.
    double deviceShare = 0;                       ///< Of a split; 0 lets the scheduler decide.
    std::string historyFolder;                    ///< Empty if off.
    std::string modelFile;                        ///< Empty for the pretrained one.
    std::string plugIns;
    std::string traceFile;
    power::Goal goal;
    std::string goalFile;
    std::string powercapFolder; ///< Empty for the kernel's own.
    bool explore = false;
    bool verify = false;
    bool profile = false;
    bool hugePages = true;
    bool quickExit = true;
    bool fuse = true;
    bool traceWaits = true;

    [[nodiscard]] bool forcesDevice() const { return device == DeviceChoice::Gpu || device == DeviceChoice::Emu; }
};

/// One row of the table in docs/reference.md, which a test holds to this one.
struct Variable {
    const char* name;
    std::string_view values;
    std::string_view fallback;
    /// False if the value is bad. Null where another part of libaira reads the variable.
    bool (*parse)(std::string_view value, Settings& settings);
};

std::span<const Variable> variables();

/// A variable that is empty counts as unset. One with a bad value keeps its default, and adds a sentence to `problems`.
Settings readSettings(const std::function<const char*(const char*)>& lookUp, std::vector<std::string>& problems);

} // namespace aira
