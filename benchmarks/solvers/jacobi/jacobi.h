/// Jacobi iteration for Poisson's equation on a square, with the residual read on the host at every step.
#pragma once

#include "../../common/harness.h"

typedef struct {
    int n;
    int steps;
    double* source;    ///< n x n, already multiplied by the square of the grid spacing.
    double* u;         ///< n x n: zero on entry, the solution on return.
    double* next;      ///< n x n scratch, zero on entry.
    double* residuals; ///< One for each step: the norm of the change that it made.
} Poisson;

/// Returns the seconds spent iterating.
double solve(Poisson* problem);
