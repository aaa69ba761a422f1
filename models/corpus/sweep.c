/* Launches each of a generated program's kernels at each of its sizes. One process does them all, because starting
 * the GPU takes longer than most of them. An argument limits n * m, for a rehearsal. */
#include "sweep.h"

#include <limits.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { MARGIN = 1 << 19 }; /* Two rows of the widest stencil, and the whole of the largest square matrix. */

static void* allocate(long count, size_t size) {
    void* block = malloc(count * size);
    if (!block) {
        perror("sweep");
        exit(EXIT_FAILURE);
    }
    return block;
}

/* Not a worksharing loop, or it would be a kernel that every program shares, and none could be held out. */
static void fill(float* floats, double* doubles, int* pick, long count, unsigned long seed) {
#pragma omp parallel
    for (long part = count / omp_get_num_threads() + 1, i = part * omp_get_thread_num(), end = i + part;
         i < end && i < count; i++) {
        unsigned long hash = (i + 1) * 0x9e3779b97f4a7c15 + seed;
        hash = (hash ^ hash >> 31) * 0xbf58476d1ce4e5b9;
        pick[i] = (int)(hash >> 33);
        doubles[i] = 1 + pick[i] / 0x1p31;
        floats[i] = (float)doubles[i];
    }
}

int main(int argc, char** argv) {
    const long limit = argc > 1 ? strtol(argv[1], NULL, 10) : LONG_MAX;
    long count = 0;
    for (const struct sweep_case* c = sweep_cases; c->kernel; c++) {
        if (c->n * c->m <= limit && c->n * c->m > count)
            count = c->n * c->m;
    }
    count += MARGIN;

    struct arrays arrays = {.pick = allocate(count, sizeof(int))};
    for (int k = 0; k < 3; k++) {
        arrays.floats[k] = allocate(count, sizeof(float));
        arrays.doubles[k] = allocate(count, sizeof(double));
        fill(arrays.floats[k], arrays.doubles[k], arrays.pick, count, k);
    }

    double total = 0;
    for (const struct sweep_case* c = sweep_cases; c->kernel; c++) {
        for (int repeat = 0; repeat < c->repeats && c->n * c->m <= limit; repeat++)
            total += c->kernel(c->n, c->m, &arrays);
    }
    printf("%g\n", total);
    return 0;
}
