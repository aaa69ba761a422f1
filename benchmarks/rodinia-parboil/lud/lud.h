/// Blocked LU decomposition without pivoting, of A + shift I for a series of shifts, as a likelihood scan needs it.
#pragma once

#include "../../common/harness.h"

enum { kBlock = 32 };

typedef struct {
    int n; ///< A multiple of kBlock.
    float* matrix;
    int shiftCount;
    float* shifts;
    double* logDeterminants; ///< One for each shift.
    float* factors;          ///< Of the last shift: U, and below the diagonal L, whose own diagonal is 1.
} Scan;

/// Returns the seconds spent factoring.
double solve(Scan* scan);
