// Pointers that alias, overlap, or lie outside their objects, in every kind of memory and at every size.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void add_next(double* a, const double* next, int n) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < n - 1; i += 2)
        a[i] += next[i];
}

// The indices hide the range, so the runtime has only the pointer to go by.
static void gather(double* out, const double* in, const int* index, int n) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < n; i++)
        out[i] = in[index[i]] + 1;
}

static void scatter(double* out, const int* index, int n) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < n; i++)
        out[index[i]] += i;
}

static void scale_between(double* a, int first, int last) {
#pragma omp parallel for // OFFLOADS
    for (int i = first; i <= last; i++)
        a[i] *= 2;
}

struct options {
    const double* weights;
    int weighted;
};

static void weigh(double* a, const double* maybe, const struct options* options, int n) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < n; i++)
        a[i] += (maybe ? maybe[i] : 1) + (options->weighted ? options->weights[i] : 2);
}

static void weigh_if(double* a, const struct options* options, int weighted, int n) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < n; i++)
        a[i] += weighted ? options->weights[i + 1] : 1;
}

static void exercise(double* a, double* b, int n) {
    int* index = malloc(n * sizeof *index);
    for (int i = 0; i < n; i++) {
        a[i] = i % 17;
        b[i] = i % 5;
    }
    add_next(a, a + 1, n);
    scale_between(a + n / 2, -(n / 4), n / 4);
    scale_between(a - 1, 1, n);
    scale_between(b - 100000, 100000, 100000 + n - 1);
    scale_between(b + n, -n, -1);

    const int shifts[] = {0, -1, -100, n, n / 2};
    for (int s = 0; s < 5; s++) {
        for (int i = 0; i < n; i++)
            index[i] = (n - 1 - i) - shifts[s];
        gather(b, a + shifts[s], index, n);
        scatter(a + shifts[s], index, n);
    }

    void* freed = malloc(1 << 20);
    const uintptr_t garbage[] = {0, 8, 0xdeadbeef, 0x7ffffffff000, UINTPTR_MAX, (uintptr_t)freed};
    free(freed);
    for (int g = 0; g < 6; g++) {
        const struct options options = {(const double*)garbage[g], 0};
        weigh(a, NULL, &options, n);
    }
    weigh_if(a, NULL, 0, n);
    const struct options options = {b, 1};
    weigh(a, b, &options, n);

    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += a[i] * (i % 7 + 1) + b[i];
    printf("%d: %.0f\n", n, sum);
    free(index);
}

static double small_a[20], small_b[20], large_a[30000], large_b[30000];

int main(void) {
    const int sizes[] = {4, 100, 512, 5000, 40000, 1100000};
    for (int s = 0; s < 6; s++) {
        double* a = malloc(sizes[s] * sizeof *a);
        double* b = malloc(sizes[s] * sizeof *b);
        exercise(a, b, sizes[s]);
        free(a);
        free(b);
    }
    exercise(small_a, small_b, 20);
    exercise(large_a, large_b, 30000);
    exercise(large_b, large_a, 30000);
    double stack_a[3000], stack_b[3000];
    exercise(stack_a, stack_b, 3000);
    return 0;
}
