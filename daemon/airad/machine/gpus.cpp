#include "machine/gpus.hpp"

#include "protocol/gpu_uuid.hpp"

#include <dlfcn.h>

namespace aira::airad {
namespace {

constexpr int kSuccess = 0;

template <typename Function>
bool find(void* library, const char* name, Function*& function) {
    function = reinterpret_cast<Function*>(dlsym(library, name));
    return function != nullptr;
}

using GetText = int (*)(void* handle, char* text, unsigned capacity);

std::string textOf(GetText get, void* handle) {
    std::array<char, 128> text{};
    return get(handle, text.data(), text.size() - 1) == kSuccess ? text.data() : "";
}

} // namespace

Gpus::Gpus(const char* library) {
    int (*initialise)() = nullptr;
    int (*getCount)(unsigned* count) = nullptr;
    int (*getHandle)(unsigned index, void** handle) = nullptr;
    GetText getUuid = nullptr;
    GetText getName = nullptr;
    void* nvml = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    const bool loaded =
        nvml != nullptr && find(nvml, "nvmlInit_v2", initialise) && find(nvml, "nvmlDeviceGetCount_v2", getCount) &&
        find(nvml, "nvmlDeviceGetHandleByIndex_v2", getHandle) && find(nvml, "nvmlDeviceGetUUID", getUuid) &&
        find(nvml, "nvmlDeviceGetName", getName) && find(nvml, "nvmlDeviceGetMemoryInfo", getMemory_);
    unsigned count = 0;
    if (!loaded || initialise() != kSuccess || getCount(&count) != kSuccess)
        return;
    find(nvml, "nvmlDeviceGetPowerUsage", getPower_);

    for (unsigned index = 0; index < count; ++index) {
        void* handle = nullptr;
        Memory memory{};
        if (getHandle(index, &handle) != kSuccess || getMemory_(handle, &memory) != kSuccess)
            continue;
        if (const auto uuid = protocol::parseUuid(textOf(getUuid, handle))) {
            handles_.push_back(handle);
            descriptions_.push_back({*uuid, textOf(getName, handle), memory.total});
        }
    }
}

std::vector<std::uint64_t> Gpus::freeBytes() const {
    std::vector<std::uint64_t> bytes;
    for (std::size_t i = 0; i < handles_.size(); ++i) {
        Memory memory{};
        bytes.push_back(getMemory_(handles_[i], &memory) == kSuccess ? memory.free : descriptions_[i].totalBytes);
    }
    return bytes;
}

std::vector<std::optional<double>> Gpus::watts() const {
    std::vector<std::optional<double>> result;
    for (void* handle : handles_) {
        unsigned milliwatts = 0;
        const bool known = getPower_ != nullptr && getPower_(handle, &milliwatts) == kSuccess;
        result.push_back(known ? std::optional(milliwatts / 1000.0) : std::nullopt);
    }
    return result;
}

} // namespace aira::airad
