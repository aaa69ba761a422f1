// A thread that runs several items must run each exactly once, also where its tile overhangs the loops.
#include "../../support/filled.h"
#include "../../support/show.h"

#include <stdlib.h>

static void product(int m, int n, int depth) {
    unsigned *a = filled(m * depth), *b = filled(depth * n), *c = filled(m * n + 1);
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < m; i++)
        for (int k = 0; k < depth; k++)
            for (int j = 0; j < n; j++)
                c[i * n + j] += a[i * depth + k] * b[k * n + j];
    SHOW_MANY(c, m * n + 1);
}

static void productWithTotals(int m, int n, int depth) {
    unsigned *a = filled(m * depth), *b = filled(depth * n);
    unsigned sum = 7, least = -1U;
#pragma omp parallel for collapse(2) reduction(+ : sum) reduction(min : least) // OFFLOADS
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            unsigned dot = 1;
            for (int k = 0; k < depth; k++)
                dot = dot * 3 + a[i * depth + k] * b[k * n + j];
            sum += dot;
            least = dot < least ? dot : least;
        }
    SHOW_INT(sum);
    SHOW_INT(least);
}

static void stencil(int m, int n) {
    unsigned *from = filled(m * n), *to = filled(m * n);
    unsigned long change = 0;
#pragma omp parallel for reduction(+ : change) // OFFLOADS
    for (int i = 1; i < m - 1; i++)
        for (int j = 1; j < n - 1; j++) {
            to[i * n + j] += from[(i - 1) * n + j] + from[(i + 1) * n + j] + from[i * n + j + 1];
            change += to[i * n + j];
        }
    SHOW_MANY(to, m * n);
    SHOW_INT(change);
}

static void inPlace(int count) {
    unsigned* values = filled(count + 1);
    unsigned last = 0;
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < count; i++)
        values[i] = values[i] * 3 + 1;
#pragma omp parallel for lastprivate(last) // OFFLOADS
    for (int i = count - 1; i >= 0; i--)
        last = values[i] += i;
    SHOW_MANY(values, count + 1);
    SHOW_INT(last);
}

// The second update reads what the first has stored, through a pointer that may or may not be the same.
static void updatesTwice(unsigned* first, unsigned* second, int count) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < count; i++) {
        first[i] += 5;
        second[i] *= 3;
    }
    SHOW_MANY(first, count);
}

static void unevenRows(int m, int n) {
    unsigned* grid = filled(m * n);
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < m; i++)
        for (int j = 0; j < (i < n ? i : n); j++)
            grid[i * n + j] += i;
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < m; i++)
        for (int j = i; j < n; j++)
            grid[i * n + j] *= 3;
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < m; i++) {
        for (int j = 0; j < n / 2; j++)
            grid[i * n + j] += 1;
        for (int j = n / 2; j < n; j++)
            grid[i * n + j] -= 7;
    }
    SHOW_MANY(grid, m * n);
}

int main(void) {
    static const int shapes[][2] = {{64, 128}, {61, 251}, {103, 97}, {3, 1000}, {1000, 3}, {1021, 1019}};
    for (int s = 0; s < 6; s++) {
        const int m = shapes[s][0], n = shapes[s][1];
        product(m, n, 9);
        product(m, n, 0);
        productWithTotals(m, n, 5);
        stencil(m, n);
        inPlace(m * n);
        unsigned* values = filled(m * n);
        updatesTwice(values, values, m * n);
        updatesTwice(values, filled(m * n), m * n);
        unevenRows(m, n);
    }
    return 0;
}
