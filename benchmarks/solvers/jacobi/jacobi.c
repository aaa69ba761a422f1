#include "jacobi.h"

static double sweep(int n, const double* source, const double* u, double* next) {
    double squares = 0;
#pragma omp parallel for reduction(+ : squares)
    for (int i = 1; i < n - 1; i++) {
        for (int j = 1; j < n - 1; j++) {
            const int at = i * n + j;
            next[at] = 0.25 * (u[at - n] + u[at + n] + u[at - 1] + u[at + 1] + source[at]);
            squares += (next[at] - u[at]) * (next[at] - u[at]);
        }
    }
    return sqrt(squares);
}

double solve(Poisson* problem) {
    const double start = wallSeconds();
    for (int step = 0; step < problem->steps; step++) {
        const double residual = sweep(problem->n, problem->source, problem->u, problem->next);
        problem->residuals[step] = residual;
        if (!isfinite(residual))
            break;
        double* const old = problem->u;
        problem->u = problem->next;
        problem->next = old;
    }
    return wallSeconds() - start;
}
