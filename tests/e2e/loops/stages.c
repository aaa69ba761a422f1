// Loads that a block of threads fetches together: every layout, with rounds and tiles that are cut short.
#include "../../support/filled.h"
#include "../../support/show.h"

#include <stdlib.h>

static unsigned* padded(long count) {
    return filled(count + 1);
}

static double* reals(long count) {
    double* values = malloc((count + 1) * sizeof *values);
    for (long i = 0; i <= count; i++)
        values[i] = (double)(i * 7919 % 61 - 30);
    return values;
}

static void layouts(int m, int n, int depth) {
    unsigned *a = padded(m * depth), *b = padded(depth * n), *c = padded(m * n);
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < depth; k++)
                c[i * n + j] += a[k * m + i] * b[j * depth + k];
#pragma omp parallel for // OFFLOADS
    for (int i = m - 1; i >= 0; i--)
        for (int j = 0; j < n; j++) {
            unsigned sum = c[i * n + j];
            for (int k = depth - 1; k >= 0; k -= 2)
                sum = sum * 3 + a[i * depth + k] * b[k * n + n - 1 - j] + k;
            c[i * n + j] = sum;
        }
    SHOW_MANY(c, m * n + 1);
}

static void fourOperands(int m, int n, int depth) {
    double *a = reals(m * depth), *b = reals(m * depth + 5) + 5, *c = reals(m * n);
    double *x = reals(n * depth + 1) + 1, *y = reals(n * depth + 2) + 2;
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < depth; k++)
                c[i * n + j] += a[i * depth + k] * x[j * depth + k] + b[i * depth + k] * y[k * n + j];
    SHOW_MANY(c, m * n + 1);
}

// Each batch has a depth of its own, and a second loop of another width follows the first.
static void batches(int m, int n, int depth) {
    unsigned *a = padded(2 * m * depth), *b = padded(depth * n), *c = padded(2 * m * n);
    double* weights = reals(depth * n);
    unsigned long total = 0;
#pragma omp parallel for collapse(3) reduction(+ : total) // OFFLOADS
    for (int batch = 0; batch < 2; batch++)
        for (int i = 0; i < m; i++)
            for (int j = 0; j < n; j++) {
                unsigned sum = 0;
                for (int k = 3 * batch; k < depth; k++)
                    sum += a[(batch * m + i) * depth + k] * b[k * n + j];
                for (int k = 0; k < depth; k++)
                    sum ^= a[i * depth + k] + (unsigned)(weights[k * n + j] + 30);
                total += c[(batch * m + i) * n + j] = sum;
            }
    SHOW_MANY(c, 2 * m * n + 1);
    SHOW_INT(total);
}

static void withTranspose(int m, int n, int depth) {
    unsigned *a = padded(m * depth), *b = padded(n * depth), *c = padded(m * n);
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < depth; k++)
                c[i * n + j] += a[i * depth + k] * b[j * depth + k];
    SHOW_MANY(c, m * n + 1);
}

// Neither an index nor a square steps evenly, so these must be loaded as they stand.
static void uneven(int m, int n, int depth) {
    unsigned *a = padded(m * depth), *b = padded(depth * depth + n), *c = padded(m * n), *picks = padded(depth);
    for (int k = 0; k < depth; k++)
        picks[k] %= depth;
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < depth; k++)
                c[i * n + j] += a[i * depth + picks[k]] * b[k * k + j] + b[k + j];
    SHOW_MANY(c, m * n + 1);
}

int main(void) {
    // The last is large enough for a GPU to choose tiles.
    static const int shapes[][3] = {{64, 128, 32}, {123, 251, 45}, {190, 200, 1}, {64, 128, 0}, {600, 640, 35}};
    for (int s = 0; s < 5; s++) {
        const int m = shapes[s][0], n = shapes[s][1], depth = shapes[s][2];
        layouts(m, n, depth);
        fourOperands(m, n, depth);
        batches(m, n, depth);
        withTranspose(m, n, depth);
        uneven(m, n, depth);
    }
    return 0;
}
