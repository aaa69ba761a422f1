/// Points near the boundary escape when rounding lets them, so the check uses two facts that do not depend on it:
/// the main cardioid never escapes, and a point that escapes early does so at the same step in wider arithmetic.
#include "mandelbrot.h"

static const Program kProgram = {.name = "mandelbrot",
                                 .nCounts = "pixels along a side",
                                 .stepsCount = "frames",
                                 .largestN = 40000,
                                 .tiny = {64, 2},
                                 .small = {500, 4},
                                 .medium = {1500, 4},
                                 .large = {4000, 5}};

enum { kSamples = 5000, kEarly = 20 };

static bool isWrong(int escape, double re, double im) {
    const double q = (re - 0.25) * (re - 0.25) + im * im;
    if (q * (q + re - 0.25) < 0.24 * im * im)
        return escape != kMostSteps;
    long double x = 0;
    long double y = 0;
    int step = 0;
    for (; step < kEarly && x * x + y * y <= 4; step++) {
        const long double next = x * x - y * y + re;
        y = 2 * x * y + im;
        x = next;
    }
    return step < kEarly ? escape != step : escape < kEarly;
}

int main(int argc, char** argv) {
    const Options options = parseOptions(&kProgram, argc, argv);
    const int n = options.n;
    Random random = {options.seed};
    Zoom zoom = {.n = n,
                 .frames = options.steps,
                 .centreX = randomBetween(&random, -0.75F, -0.7F),
                 .centreY = randomBetween(&random, 0.2F, 0.25F),
                 .escape = allocate((size_t)n * n, sizeof(int)),
                 .total = allocate(options.steps, sizeof(long))};

    const double seconds = solve(&zoom);

    if (options.corrupt)
        zoom.escape[n] += 1;
    long unaccounted = zoom.total[zoom.frames - 1];
    for (int at = 0; at < n * n; at++)
        unaccounted -= zoom.escape[at];
    const double pixel = pixelSize(&zoom, zoom.frames - 1);
    int mistakes = unaccounted != 0;
    for (int sample = 0; sample < kSamples; sample++) {
        const int row = sampleIndex(&random, sample, n);
        const int column = sampleIndex(&random, sample, n);
        mistakes += isWrong(zoom.escape[row * n + column], zoom.centreX + (column - 0.5 * n) * pixel,
                            zoom.centreY + (row - 0.5 * n) * pixel);
    }
    return report((size_t)n * n * sizeof(int), seconds, mistakes, 0);
}
