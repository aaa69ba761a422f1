/// Inputs for linear stencils whose result after any number of steps is known in closed form.
///
/// A product of these waves, one for each axis, is an eigenvector of the stencil: a step only scales it. Every cell of
/// a run of thousands of steps can so be checked in one pass, with none of the code under test.
#pragma once

#include "harness.h"

typedef struct {
    double* at;
    double curvature; ///< at[i - 1] - 2 at[i] + at[i + 1] equals curvature * at[i].
} Wave;

/// A cosine, for edges where a cell is its own missing neighbour.
Wave insulatedWave(int cells, int halfPeriods);

/// A sine that is zero at the first and last point, for edges that never change.
Wave pinnedWave(int points, int halfPeriods);

/// A number of half periods for which a wave fades noticeably during the run, but does not vanish.
int lastingHalfPeriods(Random* random, int cells, int steps);

/// 1 + factor + factor^2 + ..., of `steps` terms: what a constant source builds up to.
double geometricSum(double factor, int steps);
