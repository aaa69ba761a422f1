// What transfers, launches and faults cost the program. Run it with AIRA_DEVICE=gpu.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void increment(float* values, long count) {
#pragma omp parallel for
    for (long i = 0; i < count; i++)
        values[i] += 1;
}

static float sum(const float* values, long count) {
    float total = 0;
#pragma omp parallel for reduction(+ : total)
    for (long i = 0; i < count; i++)
        total += values[i];
    return total;
}

static void increment_rows(float** rows, long count) {
#pragma omp parallel for
    for (long i = 0; i < count; i++)
        rows[i][0] += 1;
}

static void increment_in_team(float* values, long count, int times) {
#pragma omp parallel
    for (int time = 0; time < times; time++) {
#pragma omp for
        for (long i = 0; i < count; i++)
            values[i] += 1;
    }
}

static void transfers(void) {
    const long count = 1L << 29;
    const double gigabytes = count * sizeof(float) * 1e-9;
    float* values = malloc(count * sizeof *values);
    memset(values, 0, count * sizeof *values);
    for (int round = 0; round < 2; round++) {
        const double start = omp_get_wtime();
        increment(values, count);
        const double uploaded = omp_get_wtime();
        for (long i = 0; i < count; i += 1 << 16)
            ((volatile float*)values)[i] = 0;
        printf("%s 2 GiB: %.1f GB/s to the device, %.1f GB/s back by faults\n", round ? "again," : "first",
               gigabytes / (uploaded - start), gigabytes / (omp_get_wtime() - uploaded));
    }
    free(values);
}

#define REPORT(what, times, statement)                                                                                 \
    do {                                                                                                               \
        statement;                                                                                                     \
        statement;                                                                                                     \
        const double start = omp_get_wtime();                                                                          \
        for (int repeat = 0; repeat < (times); repeat++)                                                               \
            statement;                                                                                                 \
        printf("%s: %.1f us\n", what, (omp_get_wtime() - start) * 1e6 / (times));                                      \
    } while (0)

static float global[50000];

int main(void) {
    float* small = calloc(1000, sizeof *small);
    float on_stack[1000] = {0};
    volatile float seen = 0;
    const double start = omp_get_wtime();
    increment(small, 1000);
    printf("first launch: %.0f ms\n", (omp_get_wtime() - start) * 1e3);

    REPORT("launch on resident data", 10000, increment(small, 1000));
    REPORT("1,000 launches from inside one region", 10, increment_in_team(small, 1000, 1000));
    REPORT("launch with a reduction", 10000, seen = sum(small, 1000));
    REPORT("launch on a global", 10000, increment(global, 50000));
    REPORT("launch on the stack", 10000, increment(on_stack, 1000));
    REPORT("launch, then read one value", 2000, (increment(small, 1000), seen = small[500]));

    enum { kRows = 250000 };
    float** rows = malloc(kRows * sizeof *rows);
    for (long i = 0; i < kRows; i++)
        rows[i] = calloc(8, sizeof(float));
    REPORT("launch on 250,000 rows", 2000, increment_rows(rows, kRows));
    transfers();
    return seen > 0 ? 0 : 1;
}
