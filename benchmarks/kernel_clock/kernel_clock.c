/// Prints at exit how long a process's kernels ran on the GPU, by the profiler's clock and whoever launched them.
///
/// The driver loads it when CUDA_INJECTION64_PATH names it. It declares the little that it needs of CUPTI, so that it
/// builds without the toolkit. It prints nothing if CUPTI is missing or has dropped a record.
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { kConcurrentKernel = 10, kForced = 1, kBufferBytes = 8 << 20 };

/// How every version of CUpti_ActivityKernel since the third begins.
typedef struct {
    uint32_t kind;
    uint32_t unused[3];
    uint64_t start, end;
} Record;

typedef void Requested(uint8_t** buffer, size_t* bytes, size_t* mostRecords);
typedef void Completed(void* context, uint32_t stream, uint8_t* buffer, size_t bytes, size_t used);

static int (*nextRecord)(uint8_t* buffer, size_t used, Record** record);
static int (*countDropped)(void* context, uint32_t stream, size_t* dropped);
static int (*flush)(uint32_t flags);
static _Atomic uint64_t nanoseconds;
static atomic_bool incomplete;

static void provide(uint8_t** buffer, size_t* bytes, size_t* mostRecords) {
    *buffer = malloc(kBufferBytes);
    *bytes = *buffer != NULL ? kBufferBytes : 0;
    *mostRecords = 0;
}

static void consume(void* context, uint32_t stream, uint8_t* buffer, size_t bytes, size_t used) {
    (void)bytes;
    for (Record* record = NULL; nextRecord(buffer, used, &record) == 0;) {
        if (record->kind == kConcurrentKernel && record->end > record->start)
            nanoseconds += record->end - record->start;
        else if (record->kind == kConcurrentKernel)
            incomplete = 1;
    }
    size_t dropped = 0;
    if (countDropped(context, stream, &dropped) != 0 || dropped > 0)
        incomplete = 1;
    free(buffer);
}

static void report(int status, void* unused) {
    (void)status;
    (void)unused;
    if (flush(kForced) == 0 && !incomplete)
        printf("device kernels: %.6f s\n", (double)nanoseconds * 1e-9);
}

static void* openCupti(void) {
    static const char* const names[] = {"libcupti.so", "libcupti.so.13", "libcupti.so.12",
                                        "/usr/local/cuda/lib64/libcupti.so",
                                        "/usr/local/cuda/extras/CUPTI/lib64/libcupti.so"};
    void* library = NULL;
    for (size_t i = 0; library == NULL && i < sizeof names / sizeof *names; i++)
        library = dlopen(names[i], RTLD_NOW);
    return library;
}

// NOLINTNEXTLINE(readability-identifier-naming,misc-use-internal-linkage): the driver looks for this name.
int InitializeInjection(void) {
    void* cupti = openCupti();
    if (cupti == NULL)
        return 1;
    int (*registerCallbacks)(Requested*, Completed*) = NULL;
    int (*enable)(int kind) = NULL;
    *(void**)&registerCallbacks = dlsym(cupti, "cuptiActivityRegisterCallbacks");
    *(void**)&enable = dlsym(cupti, "cuptiActivityEnable");
    *(void**)&nextRecord = dlsym(cupti, "cuptiActivityGetNextRecord");
    *(void**)&countDropped = dlsym(cupti, "cuptiActivityGetNumDroppedRecords");
    *(void**)&flush = dlsym(cupti, "cuptiActivityFlushAll");
    // Not atexit: libaira keeps the driver from registering handlers while it starts.
    if (registerCallbacks(provide, consume) == 0 && enable(kConcurrentKernel) == 0)
        on_exit(report, NULL);
    return 1;
}
