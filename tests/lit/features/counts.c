// RUN: aira-features %s -- -O2 | FileCheck %s
// RUN: rm -rf %t && aira-features %s -o %t -- -O2 && cat %t/counts.c-*.json | FileCheck %s --check-prefix=FILE
#include <math.h>

static double twice(double x) {
    return x + x;
}

// CHECK:      "cond_branches": 0,
// CHECK-NEXT: "cycl_comp": 1,
// CHECK-NEXT: "float_ops": 2,
// CHECK-NEXT: "func_calls": 1,
// CHECK-NEXT: "int_ops":
// CHECK-NEXT: "load_ops": 2,
// CHECK-NEXT: "logic_ops":
// CHECK-NEXT: "num_inst":
// CHECK-NEXT: "store_ops": 1
// CHECK:      "kernel": "counts.c:[[@LINE+2]]"
void calleesAreIncluded(int n, double* a, const double* b, const double* c) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        a[i] = twice(b[i]) * exp(c[i]);
}

// A branch that nothing is known of goes each way half the time.
// CHECK:      "cond_branches": 1,
// CHECK-NEXT: "cycl_comp": 2,
// CHECK:      "store_ops": 0.5
// FILE:       "store_ops": 0.5
// FILE:       "kernel": "counts.c:[[@LINE+3]]",
// FILE-NEXT:  "version": 1
void blocksAreWeighted(int n, int* a, const int* b) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        if (b[i] > a[i])
            a[i] = b[i];
}

// A kernel that stays on the CPU has features too.
// CHECK: "kernel": "counts.c:[[@LINE+2]]"
void onTheHost(int n, long double* a) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        a[i] *= 3;
}
