// Worksharing loops in the functions that a region calls.
// SOURCES: inputs/orphans.c
#include "../../support/show.h"

enum { N = 90 };
static double u[N], v[N];

void smooth(double* to, const double* from, int count);
double dot(const double* a, const double* b, int count);

static void initialise(double slope) {
    int i;
#pragma omp for // OFFLOADS
    for (i = 0; i < N; i++)
        u[i] = v[i] = slope * (i % 9);
}

static void step(int count) {
    smooth(v, u, count);
    smooth(u, v, count);
}

int main(void) {
#pragma omp parallel
    initialise(4096);
#pragma omp parallel
    for (int round = 0; round < 2; round++) {
        step(N);
        double norm = dot(u, v, N);
#pragma omp master
        SHOW_REAL(norm);
    }
    SHOW(u);
    return 0;
}
