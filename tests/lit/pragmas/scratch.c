// RUN: aira-partition --report=text %s -- -O2 | FileCheck %s

void sorted(int n, int (*rows)[64]) {
    int spare[64];
    // CHECK: scratch.c:[[@LINE+1]]: stays on the CPU: its iterations read and write the shared 'spare'
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < 64; j++)
            spare[j] = rows[i][j];
        for (int j = 0; j < 64; j++)
            rows[i][j] = spare[63 - j];
    }

    // CHECK: scratch.c:[[@LINE+2]]: offloads
#pragma aira scratch(spare)
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < 64; j++)
            spare[j] = rows[i][j];
        for (int j = 0; j < 64; j++)
            rows[i][j] = spare[63 - j];
    }
}
