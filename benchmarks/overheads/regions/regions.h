/// Very many short regions with serial code between them that writes to their data, so that they belong on the CPU.
/// What a runtime adds to the cost of entering a region shows here.
#pragma once

#include "../../common/harness.h"

/// Tanks fill at their own rates, and after each step one of them is emptied.
typedef struct {
    int tanks;
    int steps;
    double* inflow;
    double* level; ///< Zero on entry.
    int* emptied;  ///< The tank to empty after each step.
} TankFarm;

/// Returns the seconds spent stepping.
double solve(TankFarm* farm);
