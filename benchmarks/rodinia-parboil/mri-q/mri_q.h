/// The matrix Q of non-Cartesian MRI reconstruction: for each voxel x, the sum of |phi|^2 exp(2 pi i k . x) over the
/// samples k of the scanner's trajectory.
#pragma once

#include "../../common/harness.h"

static const float kTwoPi = 6.2831853F;

typedef struct {
    int sampleCount;
    float *kx, *ky, *kz, *phiReal, *phiImaginary;
    int voxelCount;
    float *x, *y, *z;
    float *qReal, *qImaginary; ///< The result.
} Scanner;

/// Returns the seconds spent computing Q.
double solve(Scanner* scanner);
