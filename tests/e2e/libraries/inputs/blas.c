// Usage: blas CASE. Whole numbers keep every result exact, so the output does not depend on who computes it.
#include "../../../support/show.h"

#include <cblas.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 300, LD = 307, SIZE = N * LD };

static double* filled(int seed) {
    double* values = malloc(SIZE * sizeof *values);
    for (int i = 0; i < SIZE; i++)
        values[i] = (i * 2654435761U + seed) >> 29;
    return values;
}

static void* products(void* unused) {
    double *a = filled(1), *b = filled(2), *c = filled(3);
    for (int form = 0; form < 8; form++)
        cblas_dgemm(form & 1 ? CblasRowMajor : CblasColMajor, form & 2 ? CblasTrans : CblasNoTrans,
                    form & 4 ? CblasTrans : CblasNoTrans, N - 9, N - 20, N, 2, a, LD, b, LD, form % 3 - 1, c, LD);
    SHOW_MANY(c, SIZE);
    return unused;
}

/// With a beta of 0, what C held must not count. Its other triangle and the gaps between columns must stay.
static void untouched(void) {
    double *a = filled(1), *c = filled(2);
    for (int i = 0; i < SIZE; i++)
        c[i] = NAN;
    cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, N, 40, 1, a, LD, 0, c, LD);
    SHOW_MANY(c, SIZE);
    cblas_dgemv(CblasRowMajor, CblasTrans, 50, 60, 1, a, LD, a, -2, 0, c + 5 * LD, 3);
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, N, N, 30, 1, a, LD, a, LD, 0, c, LD);
    SHOW_MANY(c, SIZE);
}

static void threadsAndChildren(void) {
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, products, NULL);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    fflush(stdout);
    if (fork() == 0)
        products(NULL);
    else
        wait(NULL);
}

/// Kernels and library calls take turns on the same arrays.
static void withKernels(void) {
    double *a = filled(1), *b = filled(2), *c = filled(3);
    for (int step = 0; step < 20; step++) {
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, N, N, N, 1, a, LD, b, LD, 0, c, LD);
#pragma omp parallel for
        for (int i = 0; i < SIZE; i++)
            b[i] = (long)c[i] % 5;
    }
    SHOW_MANY(b, SIZE);
}

int main(int argc, char** argv) {
    const char* name = argc > 1 ? argv[1] : "";
    if (strcmp(name, "products") == 0)
        products(NULL);
    else if (strcmp(name, "untouched") == 0)
        untouched();
    else if (strcmp(name, "threads") == 0)
        threadsAndChildren();
    else if (strcmp(name, "kernels") == 0)
        withKernels();
    else
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, N, N, N, 1, filled(1), 1, filled(2), LD, 0, filled(3),
                    LD);
    return 0;
}
