// RUN: aira-partition --report=text %s -- -O2 | FileCheck %s
// RUN: aira-partition --report=json %s -- -O2 | FileCheck %s --check-prefix=JSON
#include <stdlib.h>

int elsewhere(int);

static int jitter(void) {
    return rand() % 3;
}

void reasons(int n, int* a, long double* wide) {
    // CHECK:      reasons.c:[[@LINE+8]]: stays on the CPU: it calls rand(), whose state lives on the host
    // CHECK-NEXT: reasons.c:8:12: note: here, through jitter()
    // CHECK-NEXT: note: to offload it, derive the value
    // JSON:      "at": "reasons.c:8:12",
    // JSON-NEXT: "cause": "host-state",
    // JSON:      "kernel": "reasons.c:[[@LINE+3]]",
    // JSON:      "offloadable": false,
    // JSON-NEXT: "reason": "it calls rand(), whose state lives on the host",
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        a[i] = jitter();

    // CHECK:      reasons.c:[[@LINE+2]]: stays on the CPU: it computes with long double
    // CHECK-NEXT: reasons.c:[[@LINE+3]]:{{[0-9]+}}: note: here
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        wide[i] += 1;

    // CHECK: reasons.c:[[@LINE+1]]: stays on the CPU: it calls elsewhere(), whose definition is not among
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        a[i] = elsewhere(i);

    int count = 0;
    // CHECK: reasons.c:[[@LINE+1]]: stays on the CPU: its iterations read and write the shared 'count'
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        a[i] = count++;

    // CHECK: reasons.c:[[@LINE+3]]: offloads: a thread for each iteration{{.*}}; reads a; returns count
    // JSON:      "offloadable": true,
    // JSON:      "returns": [
#pragma omp parallel for reduction(+ : count)
    for (int i = 0; i < n; i++)
        count += a[i];
    a[0] = count;
}
