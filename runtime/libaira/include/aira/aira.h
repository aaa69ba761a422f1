/* AIRA's C interface, for programs that place their own kernels or change their goal. No other needs any of it.
 *
 *     aira_kernel_features features = {0};
 *     features.num_inst = 40;
 *     features.work_items = n;
 *     aira_alloc alloc = aira_get_alloc(&features);
 *     if (alloc.device == AIRA_GPU) run_with_cuda(); else run_with_threads(alloc.num_procs);
 *     aira_notify(alloc);
 *
 * Build with `pkg-config --cflags --libs aira`. Every function is thread-safe and leaves errno as it was.
 */
#ifndef AIRA_AIRA_H
#define AIRA_AIRA_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What a kernel does. `aira-features` prints the first nine. Negative and non-finite values count as zero. */
typedef struct aira_kernel_features {
    /* For one work item, callees included */
    double num_inst;
    double int_ops;
    double float_ops;
    double logic_ops;
    double load_ops;
    double store_ops;
    double func_calls;
    double cond_branches;
    double cycl_comp;
    /* For this launch */
    double work_items;
    double memory_tx; /* bytes that a GPU would have to be sent */
    double memory_rx; /* bytes that would have to come back */
} aira_kernel_features;

enum aira_device {
    AIRA_CPU = 0,
    AIRA_GPU = 1,
    AIRA_EMU = 2 /* only under AIRA_DEVICE=emu */
};

/* Where a kernel should run. */
typedef struct aira_alloc {
    int device;    /* an aira_device */
    int num_procs; /* how many CPU threads it may use; at least 1 */
} aira_alloc;

/* Chooses a device: by AIRA_DEVICE if that forces one, else by airad's policy, else by the model alone.
 * It cannot fail: with a null argument, or without a GPU, the answer is the CPU.
 */
__attribute__((visibility("default"))) aira_alloc aira_get_alloc(const aira_kernel_features* features);

/* Says that the kernel which was given `alloc` has finished. Call it once for each aira_get_alloc. */
__attribute__((visibility("default"))) void aira_notify(aira_alloc alloc);

/* The size in bytes of the allocation that `pointer` points into, or 0 if AIRA knows of none. */
__attribute__((visibility("default"))) size_t aira_get_size(const void* pointer);

/* Sets what all of the process's kernels aim for from now on, such as "least energy within 10 ms a call".
 * Returns null; or, leaving the goal as it was, a message that shows the syntax and lasts until this thread's next
 * call.
 */
__attribute__((visibility("default"))) const char* aira_set_goal(const char* goal);

#ifdef __cplusplus
}
#endif

#endif
