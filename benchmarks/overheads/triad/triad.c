#include "triad.h"

double solve(Triad* triad) {
    const int n = triad->n;
    const double scalar = triad->scalar;
    const double* c = triad->c;

    const double start = wallSeconds();
    double halfway = start;
    for (int step = 0; step < triad->steps; step++) {
        if (step == triad->steps / 2)
            halfway = wallSeconds();
        double* a = triad->a;
        double* b = triad->b;
#pragma omp parallel for
        for (int i = 0; i < n; i++)
            a[i] = b[i] + scalar * c[i];
        triad->a = b;
        triad->b = a;
    }
    const double end = wallSeconds();
    triad->lateSeconds = end - halfway;
    return end - start;
}
