/// A zoom into the Mandelbrot set. Rows differ a hundredfold in their cost, and differently in each frame.
#pragma once

#include "../../common/harness.h"

enum { kMostSteps = 2000 };

typedef struct {
    int n;
    int frames;
    double centreX, centreY;
    int* escape; ///< n x n, of the last frame: the step at which a point left the circle, or kMostSteps.
    long* total; ///< One for each frame: the sum of its `escape`.
} Zoom;

static inline double pixelSize(const Zoom* zoom, int frame) {
    return 2.5 / (1 + 0.1 * frame) / zoom->n;
}

/// Returns the seconds spent rendering.
double solve(Zoom* zoom);
