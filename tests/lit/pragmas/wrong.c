// RUN: not aira-partition --report=text %s 2>&1 | FileCheck %s
// RUN: rm -f %t.o && not aira-cc -fopenmp -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: test ! -e %t.o

void wrong(int n, int* a, int b) {
    // CHECK: wrong.c:[[@LINE+1]]:1: error: #pragma aira: unknown device 'fpga'
#pragma aira devices(cpu, fpga)
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        a[i] = b;

    // CHECK: wrong.c:[[@LINE+1]]:1: error: #pragma aira: unknown clause 'faster'
#pragma aira faster
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        a[i] = b;

    // CHECK: wrong.c:[[@LINE+1]]:1: error: #pragma aira: expected ',' or ')' after 'a'
#pragma aira discard(a b)
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        a[i] = b;

    // CHECK: wrong.c:[[@LINE+1]]:1: error: #pragma aira: the loop uses 'b', which 'interface' does not list
#pragma aira interface(a)
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        a[i] = b;

    // CHECK: wrong.c:[[@LINE+1]]:1: error: #pragma aira: expected 'omp parallel', 'omp for' or 'omp sections'
#pragma aira team(any)
    a[0] = 0;
}
