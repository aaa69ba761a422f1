/// The temperature of a chip over time: each cell is heated by its own power, exchanges heat with four neighbours and
/// loses heat to the air. The edges are insulated.
#pragma once

#include "../../common/harness.h"

/// The conductances are already multiplied by the time step and divided by a cell's heat capacity.
typedef struct {
    float across;
    float down;
    float toAir;
    float airTemperature;
} Material;

typedef struct {
    int n;
    int steps;
    Material material;
    float* power;       ///< n x n, in degrees a step.
    float* temperature; ///< n x n, replaced by the result.
} Chip;

/// Returns the seconds spent stepping.
double solve(Chip* chip);
