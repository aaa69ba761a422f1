/// Dense matrix products in single precision: X becomes X A, several times over.
#pragma once

#include "../../common/harness.h"

typedef struct {
    int n;
    int products;
    float* a; ///< n x n, row by row.
    float* x; ///< n x n, replaced by the result.
} Chain;

/// Returns the seconds spent multiplying.
double solve(Chain* chain);
