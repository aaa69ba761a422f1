/// Conjugate gradients on a sparse symmetric positive definite matrix, with the residual read on the host at every
/// step.
#pragma once

#include "../../common/harness.h"

/// Compressed sparse rows.
typedef struct {
    int rows;
    int* rowStart;
    int* columns;
    double* values;
} SparseMatrix;

typedef struct {
    SparseMatrix matrix;
    int steps; ///< The most to take on entry; those taken on return.
    double* b;
    double* x;       ///< Zero on entry, the solution on return.
    double residual; ///< The norm of b - A x, as the recurrence has it.
    double descent;  ///< By how much the steps lowered the square of the error's energy norm.
} LinearSystem;

/// Returns the seconds spent iterating.
double solve(LinearSystem* system);
