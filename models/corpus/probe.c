/* Each kernel is limited by another of the machine's rates, and the smallest sizes by the cost of a launch. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ELEMENTS = 1 << 24, REPEATS = 3, SIZE_STEP = 16, ROW = 512 };

static double *a, *b, *c;

static void triad(long n) {
#pragma omp parallel for
    for (long i = 0; i < n; i++)
        c[i] = a[i] + 3 * b[i];
}

static void strided(long n) {
#pragma omp parallel for
    for (long i = 0; i < n; i++)
        c[i] = a[8 * i] + b[8 * i];
}

static void arithmetic(long n) {
#pragma omp parallel for
    for (long i = 0; i < n; i++) {
        double x = a[i] / 4;
        for (int k = 0; k < 100; k++)
            x = 3 * x * (1 - x);
        c[i] = x;
    }
}

static void functions(long n) {
#pragma omp parallel for
    for (long i = 0; i < n; i++)
        c[i] = exp(-a[i]) + sqrt(b[i]);
}

/* Reads the same few rows over and over. */
static void cached(long n) {
#pragma omp parallel for
    for (long i = 0; i < n; i++)
        for (long j = 0; j < ROW; j++) {
            double sum = 0;
            for (long k = 0; k < 32; k++)
                sum += a[i * 32 + k] * b[k * ROW + j];
            c[i * ROW + j] = sum;
        }
}

/* Few iterations, each a long chain: the speed of one thread. */
static void chain(long n) {
#pragma omp parallel for
    for (long i = 0; i < n; i++) {
        double x = a[i] / 4;
        for (int k = 0; k < 20000; k++)
            x = 3 * x * (1 - x);
        c[i] = x;
    }
}

/* The same for a thread that waits for memory. */
static void scan(long n) {
#pragma omp parallel for
    for (long i = 0; i < n; i++) {
        double sum = 0;
        for (long j = 0; j < 4096; j++)
            c[i * 4096 + j] = sum = sum / 2 + a[i * 4096 + j];
    }
}

static void sweep(void (*kernel)(long), long largest) {
    for (long n = largest; n >= 16; n /= SIZE_STEP)
        for (int repeat = 0; repeat < (n == largest ? REPEATS : 3 * REPEATS); repeat++)
            kernel(n);
}

int main(void) {
    a = malloc(ELEMENTS * sizeof *a);
    b = malloc(ELEMENTS * sizeof *b);
    c = malloc(ELEMENTS * sizeof *c);
    if (!a || !b || !c) {
        perror("probe");
        return EXIT_FAILURE;
    }
#pragma omp parallel for
    for (long i = 0; i < ELEMENTS; i++)
        a[i] = b[i] = c[i] = 1 + (double)(i % 1000) / 1000;

    sweep(triad, ELEMENTS);
    sweep(strided, ELEMENTS / 8);
    sweep(arithmetic, 1 << 18);
    sweep(functions, 1 << 21);
    sweep(cached, 1 << 12);
    sweep(chain, 1 << 9);
    sweep(scan, 1 << 10);
    return isfinite(c[0]) ? EXIT_SUCCESS : EXIT_FAILURE;
}
