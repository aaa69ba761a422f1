/// Speckle-reducing anisotropic diffusion: smooths an ultrasound image, but not across its edges.
///
/// Each iteration measures the speckle of the whole image (variance over squared mean), gives each pixel a diffusion
/// coefficient from how its own neighbourhood compares, and diffuses. The image wraps round at its borders.
#pragma once

#include "../../common/harness.h"

typedef struct {
    int rows;
    int columns;
    int iterations;
    float lambda;  ///< The time step.
    float* pixels; ///< Positive, row by row; replaced by the result.
} Image;

/// Returns the seconds spent iterating.
double solve(Image* image);
