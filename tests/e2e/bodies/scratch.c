// Memory that each thread has to itself.
// ALSO-WITH: OMP_NUM_THREADS=3
#include "../../support/show.h"

#include <omp.h>
#include <stdlib.h>

enum { N = 60, WIDTH = 16 };
static long a[N];

static long reversedProducts(long* scratch, int width, int i) {
    long sum = 0;
    for (int k = 0; k < width; k++)
        scratch[k] = i + k;
    for (int k = 0; k < width; k++)
        sum += scratch[k] * scratch[width - 1 - k];
    return sum;
}

static void indexedByThread(void) {
    long* pool = malloc(omp_get_max_threads() * WIDTH * sizeof *pool);
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++)
        a[i] = reversedProducts(pool + omp_get_thread_num() * WIDTH, WIDTH, i);
    SHOW(a);
    free(pool);
}

static void partialSumsByThread(void) {
    int threads = omp_get_max_threads();
    long total = 0, (*partial)[8] = calloc(threads, sizeof *partial);
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++)
        partial[omp_get_thread_num()][0] += a[i];
#pragma omp parallel
    {
        int me = omp_get_thread_num();
#pragma omp for // OFFLOADS
        for (int i = 0; i < N; i++)
            partial[me][1 + i % 7] += i;
    }
    for (int t = 0; t < threads; t++)
        for (int k = 0; k < 8; k++)
            total += partial[t][k] * (k + 1);
    SHOW_INT(total);
    free(partial);
}

static void allocatedByEachThread(void) {
#pragma omp parallel
    {
        long* mine = malloc(WIDTH * sizeof *mine);
#pragma omp for // OFFLOADS
        for (int i = 0; i < N; i++)
            a[i] += reversedProducts(mine, WIDTH, i + 1);
        free(mine);
    }
    SHOW(a);
}

static void largePrivateArrays(void) {
    long named[20000];
#pragma omp parallel for private(named) // OFFLOADS
    for (int i = 0; i < N; i++)
        a[i] = reversedProducts(named, 20000, i);
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
        long local[80000];
        a[i] -= reversedProducts(local, 80000, i);
    }
    SHOW(a);
}

static void variableLengthArrayInTheBody(void) {
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        long sized[i + 1];
        a[i] = reversedProducts(sized, i + 1, i);
    }
    SHOW(a);
}

static void allocatedInTheBody(void) {
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        long* block = malloc(WIDTH * sizeof *block);
        a[i] = reversedProducts(block, WIDTH, -i);
        free(block);
    }
    SHOW(a);
}

int main(void) {
    indexedByThread();
    partialSumsByThread();
    allocatedByEachThread();
    largePrivateArrays();
    variableLengthArrayInTheBody();
    allocatedInTheBody();
    return 0;
}
