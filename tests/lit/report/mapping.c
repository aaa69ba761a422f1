// Which inner loops run in parallel. The differential tests show that the answers are right; this shows that the
// parallelism is found, and only where it exists.
// RUN: aira-partition --report=text %s -- -O2 | FileCheck %s

void mappings(int n, double a[n][n], double b[n][n], double c[n][n], double* x, double* y, double* cube) {
    // CHECK: mapping.c:[[@LINE+1]]: offloads: a thread for each iteration and trip of an inner loop, or 32 to a
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++)
                c[i][j] += a[i][k] * b[k][j];

    // CHECK: mapping.c:[[@LINE+1]]: offloads: a thread for each iteration and trip of 2 inner loops, or 4 to a
#pragma omp parallel for
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                cube[(i * n + j) * n + k] = a[j][k] + i;

    // CHECK: mapping.c:[[@LINE+1]]: offloads: a group of threads for each iteration, sharing its inner loops;
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            y[i] += a[i][j] * x[j];

    // CHECK: mapping.c:[[@LINE+1]]: offloads: a thread for each iteration;
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        for (int j = 1; j < n; j++)
            a[i][j] += a[i][j - 1];
}

void elimination(int n, double a[n][n], int k) {
    // CHECK: mapping.c:[[@LINE+1]]: offloads: a thread for each iteration and trip of an inner loop, or 4 to a
#pragma omp parallel for
    for (int i = k + 1; i < n; i++)
        for (int j = k + 1; j < n; j++)
            a[i][j] -= a[i][k] * a[k][j];
}

void rowOfSums(int n, const float* a, const float* b, float* c) {
    // CHECK: mapping.c:[[@LINE+1]]: offloads: a thread for each iteration and trip of an inner loop
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        float sum[64] = {0};
        for (int k = 0; k < n; k++)
            for (int j = 0; j < 64; j++)
                sum[j] += a[i * n + k] * b[k * 64 + j];
        for (int j = 0; j < 64; j++)
            c[i * 64 + j] = sum[j];
    }
}

void workArray(int n, double a[n][n], double b[n][n]) {
    // CHECK: mapping.c:[[@LINE+1]]: offloads: a group of threads for each iteration, sharing its inner loops
#pragma omp parallel for
    for (int i = 1; i < n; i++) {
        double pairs[1000];
        for (int j = 0; j < n; j++)
            pairs[j] = a[i][j] + a[i - 1][j];
        for (int j = 1; j < n; j++)
            b[i][j] = pairs[j - 1] + pairs[j];
    }
}

static double inverse;

void staticTemporary(int n, double a[n][n], double b[n][n]) {
    // CHECK: mapping.c:[[@LINE+2]]: offloads: a thread for each iteration and trip of an inner loop
    // CHECK-NOT: returns
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            inverse = 1 / a[i][j];
            b[i][j] = inverse * inverse;
        }
}

void wrapsRound(int n, float* next, const float* now) {
    // CHECK: mapping.c:[[@LINE+1]]: offloads: a thread for each iteration, or 4 to a thread where there are many; reads
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        next[i] = now[i] + now[i < n - 1 ? i + 1 : 0];
}
