/// The streaming triad, a = b + scalar c, with a and b changing places after each step. It measures memory bandwidth.
#pragma once

#include "../../common/harness.h"

typedef struct {
    int n;
    int steps;
    double scalar;
    double* a; ///< Scratch.
    double* b; ///< The result on return.
    double* c;
    double lateSeconds; ///< The time from step `steps / 2` on, when the data has long been where it is used.
} Triad;

/// Returns the seconds spent on all steps.
double solve(Triad* triad);
