/* A program as version 0.1 of aira/aira.h compiled it. It must go on working with every libaira.so.0, so it declares
 * that interface for itself, and is never to be brought up to date.
 */
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    double num_inst, int_ops, float_ops, logic_ops, load_ops, store_ops, func_calls, cond_branches, cycl_comp;
    double work_items, memory_tx, memory_rx;
} features_0_1;

typedef struct {
    int device, num_procs;
} alloc_0_1;

#ifdef AGAINST_THE_HEADER
#include <aira/aira.h>
#define SAME_PLACE(old, now, field) _Static_assert(offsetof(old, field) == offsetof(now, field), #field)
_Static_assert(sizeof(features_0_1) == sizeof(aira_kernel_features) && sizeof(alloc_0_1) == sizeof(aira_alloc), "size");
_Static_assert(AIRA_CPU == 0 && AIRA_GPU == 1 && AIRA_EMU == 2, "devices");
SAME_PLACE(features_0_1, aira_kernel_features, cycl_comp);
SAME_PLACE(features_0_1, aira_kernel_features, work_items);
SAME_PLACE(features_0_1, aira_kernel_features, memory_rx);
SAME_PLACE(alloc_0_1, aira_alloc, num_procs);
#define features_0_1 aira_kernel_features
#define alloc_0_1 aira_alloc
#else
alloc_0_1 aira_get_alloc(const features_0_1* features);
void aira_notify(alloc_0_1 alloc);
size_t aira_get_size(const void* pointer);
#endif

int main(void) {
    const features_0_1 features = {.num_inst = 40, .work_items = 1000};
    const alloc_0_1 alloc = aira_get_alloc(&features);
    aira_notify(alloc);
    char* block = calloc(1, 123456);
    printf("device %d, %s threads, %zu bytes\n", alloc.device, alloc.num_procs > 0 ? "some" : "no",
           aira_get_size(block + 5));
    return 0;
}
