/// The part of the CUDA driver API that AIRA uses, declared here so that building needs no CUDA Toolkit.
#pragma once

#include "device/device.hpp"

#include <array>

namespace aira::cuda {

using Result = int;
using Handle = void*; ///< a context, stream, event, module, function, graph or node

constexpr Result kSuccess = 0;
constexpr int kAttributeMultiprocessors = 16;
constexpr int kAttributeMajor = 75;
constexpr int kAttributeMinor = 76;
constexpr int kAttributeVirtualMemory = 102;
constexpr unsigned kStreamNonBlocking = 1;
constexpr unsigned kEventBlocking = 1;
constexpr unsigned kEventWithoutTiming = 2;
constexpr unsigned kHostMemoryPortable = 1;
constexpr unsigned kHostMemoryMapped = 2;

/// CUmemLocation, on a device.
struct Location {
    int type = 1;
    int device = 0;
};

/// CUmemAllocationProp, for ordinary device memory.
struct AllocationProperties {
    int type = 1;
    int handleTypes = 0;
    Location location;
    void* windowsMetadata = nullptr;
    std::uint64_t flags = 0;
};

/// CUmemAccessDesc, for reading and writing.
struct AccessDescription {
    Location location;
    int flags = 3;
};

/// CUDA_KERNEL_NODE_PARAMS_v1.
struct KernelNode {
    Handle function = nullptr;
    std::array<unsigned, 3> grid{};
    std::array<unsigned, 3> block{};
    unsigned sharedBytes = 0;
    void** parameters = nullptr;
    void** extra = nullptr;
};

using Uuid = std::array<unsigned char, 16>;

// The member's name, the symbol's, and the parameters. cuda.h hides the versioned symbols behind macros.
#define AIRA_CUDA_FUNCTIONS(F)                                                                                         \
    F(init, cuInit, unsigned)                                                                                          \
    F(errorString, cuGetErrorString, Result, const char**)                                                             \
    F(deviceCount, cuDeviceGetCount, int*)                                                                             \
    F(deviceGet, cuDeviceGet, int*, int)                                                                               \
    F(deviceName, cuDeviceGetName, char*, int, int)                                                                    \
    F(deviceUuid, cuDeviceGetUuid_v2, Uuid*, int)                                                                      \
    F(deviceAttribute, cuDeviceGetAttribute, int*, int, int)                                                           \
    F(deviceMemory, cuDeviceTotalMem_v2, std::size_t*, int)                                                            \
    F(contextRetain, cuDevicePrimaryCtxRetain, Handle*, int)                                                           \
    F(contextPush, cuCtxPushCurrent_v2, Handle)                                                                        \
    F(contextPop, cuCtxPopCurrent_v2, Handle*)                                                                         \
    F(streamCreate, cuStreamCreate, Handle*, unsigned)                                                                 \
    F(streamWait, cuStreamSynchronize, Handle)                                                                         \
    F(eventCreate, cuEventCreate, Handle*, unsigned)                                                                   \
    F(eventRecord, cuEventRecord, Handle, Handle)                                                                      \
    F(eventWait, cuEventSynchronize, Handle)                                                                           \
    F(eventMilliseconds, cuEventElapsedTime, float*, Handle, Handle)                                                   \
    F(addressReserve, cuMemAddressReserve, DeviceAddress*, std::size_t, std::size_t, DeviceAddress, std::uint64_t)     \
    F(granularity, cuMemGetAllocationGranularity, std::size_t*, const AllocationProperties*, int)                      \
    F(memoryCreate, cuMemCreate, std::uint64_t*, std::size_t, const AllocationProperties*, std::uint64_t)              \
    F(memoryRelease, cuMemRelease, std::uint64_t)                                                                      \
    F(memoryMap, cuMemMap, DeviceAddress, std::size_t, std::size_t, std::uint64_t, std::uint64_t)                      \
    F(memoryUnmap, cuMemUnmap, DeviceAddress, std::size_t)                                                             \
    F(memorySetAccess, cuMemSetAccess, DeviceAddress, std::size_t, const AccessDescription*, std::size_t)              \
    F(allocate, cuMemAlloc_v2, DeviceAddress*, std::size_t)                                                            \
    F(release, cuMemFree_v2, DeviceAddress)                                                                            \
    F(hostAllocate, cuMemHostAlloc, void**, std::size_t, unsigned)                                                     \
    F(hostRelease, cuMemFreeHost, void*)                                                                               \
    F(hostRegister, cuMemHostRegister_v2, void*, std::size_t, unsigned)                                                \
    F(hostUnregister, cuMemHostUnregister, void*)                                                                      \
    F(hostDeviceAddress, cuMemHostGetDevicePointer_v2, DeviceAddress*, void*, unsigned)                                \
    F(copyToDevice, cuMemcpyHtoDAsync_v2, DeviceAddress, const void*, std::size_t, Handle)                             \
    F(copyToHost, cuMemcpyDtoHAsync_v2, void*, DeviceAddress, std::size_t, Handle)                                     \
    F(setBytes, cuMemsetD8Async, DeviceAddress, unsigned char, std::size_t, Handle)                                    \
    F(copyOnDevice, cuMemcpyDtoDAsync_v2, DeviceAddress, DeviceAddress, std::size_t, Handle)                           \
    F(moduleLoad, cuModuleLoadData, Handle*, const void*)                                                              \
    F(moduleUnload, cuModuleUnload, Handle)                                                                            \
    F(moduleFunction, cuModuleGetFunction, Handle*, Handle, const char*)                                               \
    F(occupancy, cuOccupancyMaxActiveBlocksPerMultiprocessor, int*, Handle, int, std::size_t)                          \
    F(graphCreate, cuGraphCreate, Handle*, unsigned)                                                                   \
    F(graphRelease, cuGraphDestroy, Handle)                                                                            \
    F(graphAddKernel, cuGraphAddKernelNode, Handle*, Handle, const Handle*, std::size_t, const KernelNode*)            \
    F(graphInstantiate, cuGraphInstantiateWithFlags, Handle*, Handle, std::uint64_t)                                   \
    F(graphReleaseExecutable, cuGraphExecDestroy, Handle)                                                              \
    F(graphSetKernel, cuGraphExecKernelNodeSetParams, Handle, Handle, const KernelNode*)                               \
    F(graphLaunch, cuGraphLaunch, Handle, Handle)                                                                      \
    F(launch, cuLaunchKernel, Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle,    \
      void**, void**)

struct Driver {
#define AIRA_CUDA_MEMBER(member, symbol, ...) Result (*member)(__VA_ARGS__) = nullptr;
    AIRA_CUDA_FUNCTIONS(AIRA_CUDA_MEMBER)
#undef AIRA_CUDA_MEMBER

    bool wasLoaded = false; ///< before `load`

    /// Finds libcuda and every function above.
    DeviceStatus load();

    /// Sorts a result by what it means for the data on the device. `doing` is a phrase such as "starting a kernel".
    DeviceStatus check(Result result, const char* doing) const;
};

/// Makes a context current, and afterwards gives the thread back whichever one the program was using.
class CurrentContext {
public:
    CurrentContext(const Driver& driver, Handle context)
        : driver_(driver), pushed_(driver.contextPush(context) == kSuccess) {}
    CurrentContext(const CurrentContext&) = delete;
    CurrentContext& operator=(const CurrentContext&) = delete;
    ~CurrentContext() {
        Handle popped = nullptr;
        if (pushed_)
            driver_.contextPop(&popped);
    }

private:
    const Driver& driver_;
    bool pushed_;
};

} // namespace aira::cuda
