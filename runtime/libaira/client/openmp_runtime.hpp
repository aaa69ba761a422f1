/// The OpenMP runtime of the program that libaira lives in. libaira links none itself.
#pragma once

namespace aira::client {

/// Entry points are null where that runtime is not loaded.
struct OpenMpRuntime {
    /// libgomp's GOMP_parallel: runs `body` on a team of `threads`.
    void (*parallel)(void (*body)(void*), void* argument, unsigned threads, unsigned flags) = nullptr;
    int (*processorCount)() = nullptr;
    int (*threadNumber)() = nullptr;
    int (*teamSize)() = nullptr;

    /// LLVM's and Intel's libomp: the milliseconds for which the calling thread's team spins before it sleeps.
    int (*getBlockTime)() = nullptr;
    void (*setBlockTime)(int) = nullptr;
};

/// The first call takes the dynamic loader's lock.
const OpenMpRuntime& openMpRuntime();

/// Whether any loaded code that uses OpenMP has thread-local variables, which is what `threadprivate` compiles to.
/// Looking at the loaded objects covers libraries that AIRA did not compile.
bool openMpThreadsHoldData();

/// By OMP_WAIT_POLICY.
bool openMpWaitsPassively();

} // namespace aira::client
