/// Stands in for the driver's management library: three GPUs, of which the second has fallen off the bus.
#include <cstdint>
#include <cstdio>
#include <string_view>

extern "C" {

int nvmlInit_v2() {
    return 0;
}

int nvmlDeviceGetCount_v2(unsigned* count) {
    *count = 3;
    return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, std::uintptr_t* handle) {
    constexpr int kGpuIsLost = 15;
    *handle = index;
    return index == 1 ? kGpuIsLost : 0;
}

int nvmlDeviceGetHandleByUUID(const char* uuid, std::uintptr_t* handle) {
    return nvmlDeviceGetHandleByIndex_v2(std::string_view(uuid).back() - '0', handle);
}

/// Only the third has the counter, which gains 5 J at each look.
int nvmlDeviceGetTotalEnergyConsumption(std::uintptr_t handle, unsigned long long* millijoules) {
    constexpr int kNotSupported = 3;
    static unsigned long long total = 0;
    *millijoules = total += handle == 2 ? 5000 : 0;
    return handle == 2 ? 0 : kNotSupported;
}

int nvmlDeviceGetUUID(std::uintptr_t handle, char* text, unsigned capacity) {
    std::snprintf(text, capacity, "GPU-0123abcd-0000-1111-2222-%012x", static_cast<unsigned>(handle));
    return 0;
}

int nvmlDeviceGetName(std::uintptr_t /*handle*/, char* text, unsigned capacity) {
    std::snprintf(text, capacity, "Fake");
    return 0;
}

int nvmlDeviceGetPowerUsage(std::uintptr_t handle, unsigned* milliwatts) {
    constexpr int kNotSupported = 3;
    *milliwatts = 71500;
    return handle == 0 ? 0 : kNotSupported;
}

int nvmlDeviceGetMemoryInfo(std::uintptr_t handle, unsigned long long* totalFreeUsed) {
    totalFreeUsed[0] = 1000;
    totalFreeUsed[1] = 100 + handle;
    totalFreeUsed[2] = 900 - handle;
    return 0;
}
}
