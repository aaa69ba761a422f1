// A time loop says what its serial code does to the kernels' arrays: 0 for nothing, 1 for elements, 2 for a sweep.
// RUN: rm -rf %t && aira-partition %s -o %t -- -O2 && sed '/^ *\/\//d' %t/serial_touches.cpp | FileCheck %s
#include <cstring>
#include <vector>

struct Grid {
    double** cells;
    double* log;
};

static void step(int n, double* to, const double* from) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        to[i] = from[i] * 2;
}

static double sum(int n, const double* values) {
    double total = 0;
    for (int i = 0; i < n; i++)
        total += values[i];
    return total;
}

void pointers(int n, double* a, double* b, double* log) {
    // CHECK: 1, 1, (written < n)
    for (int written = 0; written < n; written++) {
        step(n, a, b);
        b[0] = 1;
    }
    // CHECK: 1, 1, (read < n)
    for (int read = 0; read < n; read++) {
        step(n, a + 1, &b[1]);
        log[read] = a[n / 2];
    }
    // CHECK: 1, 0, (input < n)
    for (int input = 0; input < n; input++) {
        step(n, a, b);
        log[input] = b[0] + sum(n, b);
    }
    // CHECK: 1, 0, (seldom < n)
    for (int seldom = 0; seldom < n; seldom++) {
        step(n, a, b);
        if (seldom % 100 == 0)
            log[seldom] = sum(n, a);
    }
    // CHECK: 1, 2, (summed < n)
    for (int summed = 0; summed < n; summed++) {
        step(n, a, b);
        log[summed] = sum(n, a);
    }
    // CHECK: 1, 0, (outer < n)
    // CHECK: 1, 2, (copied < n)
    for (int outer = 0; outer < n; outer++) {
        for (int copied = 0; copied < n; copied++) {
            step(n, a, b);
            std::memcpy(b, a, n * sizeof *a);
        }
    }
}

void objects(int n, Grid* grid, std::vector<double>& v) {
    // CHECK: 1, 0, (other < n)
    for (int other = 0; other < n; other++) {
        step(n, grid->cells[0], grid->cells[1]);
        grid->log[other] = 0;
    }
    // CHECK: 1, 2, (edge < n)
    for (int edge = 0; edge < n; edge++) {
        step(n, grid->cells[0], grid->cells[1]);
        for (int i = 0; i < n; i++)
            grid->cells[i][0] = 0;
    }
    // CHECK: 1, 1, (single < n)
#pragma omp parallel
    for (int single = 0; single < n; single++) {
#pragma omp for
        for (int i = 0; i < n; i++)
            v[i] *= 2;
#pragma omp single
        v[0] += 1;
    }
}
