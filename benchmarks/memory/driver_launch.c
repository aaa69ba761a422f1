// What the CUDA driver itself takes to launch an empty kernel: the baseline for device_costs.c.
#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

static const char kEmptyKernel[] = ".version 6.0\n.target sm_70\n.address_size 64\n.visible .entry empty() { ret; }\n";

static void* find(const char* name) {
    void* driver = dlopen("libcuda.so.1", RTLD_NOW);
    void* function = driver ? dlsym(driver, name) : NULL;
    if (!function) {
        fprintf(stderr, "driver_launch: %s\n", dlerror());
        exit(1);
    }
    return function;
}

static void check(int result, const char* name) {
    if (result != 0) {
        fprintf(stderr, "driver_launch: %s failed with error %d\n", name, result);
        exit(1);
    }
}

#define CALL(name, parameters, ...) check(((int(*) parameters)find(#name))(__VA_ARGS__), #name)

static double microseconds(void* kernel, void* stream, int waitForEach) {
    enum { kTimes = 10000 };
    int (*launch)(void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*, void**, void**) =
        find("cuLaunchKernel");
    int (*wait)(void*) = find("cuStreamSynchronize");
    const double start = omp_get_wtime();
    for (int time = 1; time <= kTimes; time++) {
        check(launch(kernel, 4, 1, 1, 256, 1, 1, 0, stream, NULL, NULL), "cuLaunchKernel");
        if (waitForEach || time == kTimes)
            check(wait(stream), "cuStreamSynchronize");
    }
    return (omp_get_wtime() - start) * 1e6 / kTimes;
}

int main(void) {
    void* context = NULL;
    void* module = NULL;
    void* kernel = NULL;
    void* stream = NULL;
    CALL(cuInit, (unsigned), 0);
    CALL(cuDevicePrimaryCtxRetain, (void**, int), &context, 0);
    CALL(cuCtxSetCurrent, (void*), context);
    CALL(cuModuleLoadData, (void**, const void*), &module, kEmptyKernel);
    CALL(cuModuleGetFunction, (void**, void*, const char*), &kernel, module, "empty");
    CALL(cuStreamCreate, (void**, unsigned), &stream, 1);
    microseconds(kernel, stream, 0);
    printf("the driver's launch: %.1f us\n", microseconds(kernel, stream, 0));
    printf("the driver's launch and wait: %.1f us\n", microseconds(kernel, stream, 1));
    return 0;
}
