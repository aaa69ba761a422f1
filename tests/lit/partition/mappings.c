// RUN: aira-partition --report=text %s -- -O2 | FileCheck %s
#include <assert.h>
#include <string.h>

void eliminate(double** a, int n, int k) {
    // CHECK: :[[@LINE+1]]: offloads: a group of threads for each iteration
#pragma omp parallel for
    for (int i = k + 1; i < n; i++) {
        const double factor = a[i][k] / a[k][k];
        for (int j = k; j < n; j++)
            a[i][j] -= factor * a[k][j];
    }
}

void recurrence(double** a, int n) {
    // CHECK: :[[@LINE+1]]: offloads: a thread for each iteration;
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        for (int j = 2; j < n; j++)
            a[i][j] += a[i][j - 2];
}

void copy(double** to, double** from, int n) {
    // CHECK: :[[@LINE+1]]: offloads: a thread for each iteration and trip of an inner loop
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        memcpy(to[i], from[i], n * sizeof(double));
}

void offDiagonal(const double* a, double* sums, int n) {
    // CHECK: :[[@LINE+1]]: offloads: a group of threads for each iteration
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        sums[i] = 0;
        for (int j = 0; j < n; j++)
            if (j != i)
                sums[i] += a[i * n + j];
    }
}

void ranks(const int* keys, int* ranks, int n) {
    // CHECK: :[[@LINE+1]]: offloads: {{.*}}, or a group of threads where there are few
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        int rank = 0;
        for (int j = 0; j < n; j++)
            rank += keys[j] < keys[i];
        ranks[i] = rank;
    }
}

void fixedWidth(const double* a, double* sums, int n) {
    // CHECK: :[[@LINE+1]]: offloads: a group of threads for each iteration
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int j = 0; j < 300; j++)
            sum += a[i * 300 + j];
        sums[i] = sum;
    }
}

void fixedEnd(double (*a)[1000], int k) {
    // CHECK: :[[@LINE+1]]: offloads: a thread for each iteration and trip of an inner loop
#pragma omp parallel for
    for (int i = 0; i < 1000; i++)
        for (int j = k; j < 1000; j++)
            a[i][j] *= 2;
}

void redAndBlack(double* u, unsigned long n, unsigned colour) {
    // CHECK: :[[@LINE+1]]: offloads: a thread for each iteration and trip of an inner loop
#pragma omp parallel for
    for (unsigned long i = 1; i < n - 1; i++)
        for (unsigned long j = 1 + (i + colour) % 2; j < n - 1; j += 2)
            u[i * n + j] = u[i * n + j - 1] + u[i * n + j + 1];
}

struct Picture {
    int width;
    unsigned char* pixels;
};

void threshold(struct Picture* to, const struct Picture* from, int** marks, int height) {
    // CHECK: :[[@LINE+1]]: offloads: a thread for each iteration and trip of an inner loop
#pragma omp parallel for
    for (int y = 0; y < height; y++)
        for (int x = 0; x < from->width; x++)
            if (from->pixels[y * from->width + x] > 9)
                marks[y][x] = to->pixels[y * to->width + x] = 1;
}

void symmetric(const double* x, double* c, int n) {
    // CHECK: :[[@LINE+1]]: offloads: a group of threads for each iteration
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        for (int j = i; j < n; j++)
            c[i * n + j] = c[j * n + i] = x[i * n + j];
}

double cube[64][64][64];

void partOfFixedArray(int n) {
    // CHECK: :[[@LINE+1]]: offloads: a thread for each iteration and trip of 2 inner loops
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                cube[i][j][k] += 1;
}

void planes(double*** to, double*** from, int n) {
    // CHECK: :[[@LINE+1]]: offloads: a thread for each iteration and trip of 2 inner loops
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 1; k < n; k++)
                to[i][j][k] = from[i][j][k - 1];
}

void shortestPaths(int* d, int n, int k) {
    // CHECK: :[[@LINE+1]]: offloads: a group of threads for each iteration,
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            if (d[i * n + k] + d[k * n + j] < d[i * n + j])
                d[i * n + j] = d[i * n + k] + d[k * n + j];
}

int anyNegative(const double* a, int n) {
    int found = 0;
    // CHECK: :[[@LINE+1]]: offloads: a thread for each iteration and trip of an inner loop
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            assert(a[i * n + j] < 100);
            if (a[i * n + j] < 0)
                found = 1;
        }
    return found;
}

void withTranspose(const float* a, const float* b, float* c, int n) {
    // CHECK: :[[@LINE+1]]: offloads: {{.*}} through shared memory
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                c[i * n + j] += a[i * n + k] * b[j * n + k];
}

int allSmall(const double* a, int n) {
    int all = 1;
    // CHECK: :[[@LINE+1]]: offloads: a thread for each iteration and trip of an inner loop
#pragma omp parallel for reduction(&& : all)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            if (a[i * n + j] > 1)
                all = 0;
    return all;
}
