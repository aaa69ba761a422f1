#include "device/cuda_driver.hpp"

#include <dlfcn.h>

namespace aira::cuda {
namespace {

DeviceStatus::Code classify(Result result) {
    switch (result) {
    case 2: // CUDA_ERROR_OUT_OF_MEMORY
        return DeviceStatus::Code::Full;
    case 1:   // CUDA_ERROR_INVALID_VALUE
    case 200: // CUDA_ERROR_INVALID_IMAGE
    case 209: // CUDA_ERROR_NO_BINARY_FOR_GPU
    case 218: // CUDA_ERROR_INVALID_PTX
    case 221: // CUDA_ERROR_JIT_COMPILER_NOT_FOUND
    case 222: // CUDA_ERROR_UNSUPPORTED_PTX_VERSION
    case 223: // CUDA_ERROR_JIT_COMPILATION_DISABLED
    case 300: // CUDA_ERROR_INVALID_SOURCE
    case 304: // CUDA_ERROR_OPERATING_SYSTEM
    case 500: // CUDA_ERROR_NOT_FOUND
    case 701: // CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES
    case 801: // CUDA_ERROR_NOT_SUPPORTED
        return DeviceStatus::Code::Refused;
    case 700: // CUDA_ERROR_ILLEGAL_ADDRESS
    case 717: // CUDA_ERROR_INVALID_ADDRESS_SPACE
        return DeviceStatus::Code::BadAddress;
    default:
        return DeviceStatus::Code::Lost;
    }
}

} // namespace

DeviceStatus Driver::load() {
    wasLoaded = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD) != nullptr;
    void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr)
        return {DeviceStatus::Code::Refused, "the CUDA driver is not installed"};

    const char* missing = nullptr;
    const auto find = [&]<class Function>(Function& function, const char* symbol) {
        function = reinterpret_cast<Function>(dlsym(library, symbol));
        if (function == nullptr)
            missing = symbol;
    };
#define AIRA_CUDA_FIND(member, symbol, ...) find(member, #symbol);
    AIRA_CUDA_FUNCTIONS(AIRA_CUDA_FIND)
#undef AIRA_CUDA_FIND
    if (missing != nullptr)
        return {DeviceStatus::Code::Refused, std::string("the CUDA driver is too old: it lacks ") + missing};
    return {};
}

DeviceStatus Driver::check(Result result, const char* doing) const {
    if (result == kSuccess)
        return {};
    const char* text = nullptr;
    errorString(result, &text);
    return {classify(result), "CUDA error " + std::to_string(result) + " while " + doing +
                                  (text != nullptr ? std::string(": ") + text : std::string())};
}

} // namespace aira::cuda
