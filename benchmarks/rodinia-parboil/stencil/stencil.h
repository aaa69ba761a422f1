/// The seven-point Jacobi stencil of the heat equation on a flat three-dimensional grid whose faces never change.
#pragma once

#include "../../common/harness.h"

typedef struct {
    int nx, ny, nz; ///< x changes fastest.
    int steps;
    float centreWeight;
    float neighbourWeight;
    float* cells; ///< Replaced by the result.
} Grid;

/// Returns the seconds spent stepping.
double solve(Grid* grid);
