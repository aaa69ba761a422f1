#include "power/nvml.hpp"

#include <dlfcn.h>

#include <utility>

namespace aira::power {
namespace {

constexpr int kSuccess = 0;

} // namespace

GpuMeter::GpuMeter(const std::string& uuid, const char* library) {
    void* nvml = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    const auto find = [&]<class Function>(const char* name, Function*& function) {
        function = nvml != nullptr ? reinterpret_cast<Function*>(dlsym(nvml, name)) : nullptr;
        return function != nullptr;
    };
    int (*initialise)() = nullptr;
    int (*byIndex)(unsigned index, void** handle) = nullptr;
    int (*byUuid)(const char* uuid, void** handle) = nullptr;
    const bool found =
        find("nvmlInit_v2", initialise) && initialise() == kSuccess &&
        (uuid.empty() ? find("nvmlDeviceGetHandleByIndex_v2", byIndex) && byIndex(0, &handle_) == kSuccess
                      : find("nvmlDeviceGetHandleByUUID", byUuid) && byUuid(uuid.c_str(), &handle_) == kSuccess);
    if (!found)
        return;
    find("nvmlDeviceGetTotalEnergyConsumption", getMillijoules_);
    find("nvmlDeviceGetPowerUsage", getMilliwatts_);
    takeJoules(0);
}

std::optional<double> GpuMeter::takeJoules(double seconds) {
    unsigned long long total = 0;
    const bool counted = getMillijoules_ != nullptr && getMillijoules_(handle_, &total) == kSuccess;
    // The counter starts again when the driver is reloaded.
    if (const auto last = std::exchange(last_, counted ? std::optional(total) : std::nullopt);
        counted && last && *last <= total)
        return static_cast<double>(total - *last) * 1e-3;
    unsigned milliwatts = 0;
    if (getMilliwatts_ != nullptr && getMilliwatts_(handle_, &milliwatts) == kSuccess)
        return milliwatts * 1e-3 * seconds;
    return std::nullopt;
}

} // namespace aira::power
