#include "cg.h"

#include <stdlib.h>

/// The iteration stops only just before its squared residual would underflow, so that `steps` sets a run's length.
static const double kVanished = 1e-250;

static void multiply(const SparseMatrix* a, const double* x, double* y) {
#pragma omp parallel for
    for (int row = 0; row < a->rows; row++) {
        double sum = 0;
        for (int k = a->rowStart[row]; k < a->rowStart[row + 1]; k++)
            sum += a->values[k] * x[a->columns[k]];
        y[row] = sum;
    }
}

static double dot(int n, const double* x, const double* y) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

/// w = x + factor y, where w may be x or y.
static void addScaled(int n, const double* x, double factor, const double* y, double* w) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        w[i] = x[i] + factor * y[i];
}

double solve(LinearSystem* system) {
    const int n = system->matrix.rows;
    double* r = allocate(n, sizeof(double));
    double* p = allocate(n, sizeof(double));
    double* ap = allocate(n, sizeof(double));

    const double start = wallSeconds();
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        p[i] = r[i] = system->b[i];
    double rr = dot(n, r, r);
    int step = 0;
    for (; step < system->steps && rr > kVanished; step++) {
        multiply(&system->matrix, p, ap);
        const double alpha = rr / dot(n, p, ap);
        addScaled(n, system->x, alpha, p, system->x);
        addScaled(n, r, -alpha, ap, r);
        system->descent += alpha * rr;
        const double previous = rr;
        rr = dot(n, r, r);
        addScaled(n, r, rr / previous, p, p);
    }
    const double seconds = wallSeconds() - start;

    system->steps = step;
    system->residual = sqrt(rr);
    free(r);
    free(p);
    free(ap);
    return seconds;
}
