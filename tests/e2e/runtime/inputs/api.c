#include <aira/aira.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void ask(const aira_kernel_features* features) {
    const aira_alloc alloc = aira_get_alloc(features);
    printf("%d:%d ", alloc.device, alloc.num_procs >= 1);
    aira_notify(alloc);
}

int main(void) {
    const aira_kernel_features tiny = {.num_inst = 5, .work_items = 10, .memory_tx = 80};
    const aira_kernel_features nonsense = {.num_inst = NAN, .work_items = -1};
    ask(&tiny);
    ask(&nonsense);
    ask(NULL);
    char* block = calloc(100000, 1);
    printf("%zu %zu %zu\n", aira_get_size(block), aira_get_size(block + 99999), aira_get_size(NULL));
    free(block);
    return 0;
}
