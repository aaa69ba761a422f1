/// Repeated products of a sparse matrix with a vector, x = b + A x, as PageRank and value iteration use them.
#pragma once

#include "../../common/harness.h"

typedef struct {
    int rows;
    int* rowStart; ///< Compressed sparse rows, of very different lengths.
    int* columns;
    float* values;
    float* b;
    float* x; ///< Replaced by the result.
    int steps;
} Iteration;

/// Returns the seconds spent iterating.
double solve(Iteration* iteration);
