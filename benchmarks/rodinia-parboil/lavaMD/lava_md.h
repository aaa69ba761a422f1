/// Potentials and forces between charged particles, cut off beyond the 26 boxes round a particle's own.
///
/// The pair potential is a sum of Gaussians, q exp(-alpha r^2); each pass over the boxes adds one of them.
#pragma once

#include "../../common/harness.h"

enum { kPerBox = 100, kMostNeighbours = 27 };

typedef struct {
    double x, y, z, charge;
} Particle;

/// What a unit charge feels at a particle's place.
typedef struct {
    double x, y, z, potential;
} Field;

typedef struct {
    int neighbourCount;
    int neighbours[kMostNeighbours]; ///< The box itself is one of them.
} Box;

typedef struct {
    int boxCount;
    Box* boxes;
    Particle* particles; ///< kPerBox for each box in turn.
    Field* fields;       ///< Zero on entry.
    int terms;
    double* alphas;
} Space;

/// Returns the seconds spent on the passes.
double solve(Space* space);
