/// Prices a book of European options under a series of interest rates.
#pragma once

#include "../../common/harness.h"

typedef struct {
    int count;
    int scenarios;
    float *spot, *strike, *years, *volatility;
    float *call, *put; ///< Under the last scenario.
} Book;

static inline float rateOf(int scenario) {
    return 0.01F + 0.0005F * (float)(scenario % 100);
}

/// Returns the seconds spent pricing.
double solve(Book* book);
