/// The image is tiled from one small random patch. It stays so tiled under diffusion, so the check runs all the
/// iterations on the patch alone, in double precision, and compares every pixel.
#include "srad.h"

static const Program kProgram = {.name = "srad_v1",
                                 .nCounts = "pixels along a side, rounded up to whole patches of 31 x 36",
                                 .stepsCount = "iterations",
                                 .largestN = 40000,
                                 .tiny = {90, 6},
                                 .small = {700, 240},
                                 .medium = {2000, 300},
                                 .large = {4000, 900}};

enum { kHeight = 31, kWidth = 36 };

typedef double Patch[kHeight][kWidth];

static double speckleOf(Patch patch) {
    double sum = 0;
    double squares = 0;
    for (int i = 0; i < kHeight; i++) {
        for (int j = 0; j < kWidth; j++) {
            sum += patch[i][j];
            squares += patch[i][j] * patch[i][j];
        }
    }
    return squares * kHeight * kWidth / (sum * sum) - 1;
}

static double coefficientAt(Patch patch, int i, int j, double speckle) {
    const double around[] = {patch[(i + kHeight - 1) % kHeight][j], patch[(i + 1) % kHeight][j],
                             patch[i][(j + kWidth - 1) % kWidth], patch[i][(j + 1) % kWidth]};
    double mean = 0;
    double squares = 0;
    for (int side = 0; side < 4; side++) {
        mean += around[side] / 4;
        squares += (around[side] - patch[i][j]) * (around[side] - patch[i][j]);
    }
    const double local = (squares / 2 - (mean - patch[i][j]) * (mean - patch[i][j])) / (mean * mean);
    return fmin(1, speckle * (1 + speckle) / (speckle * speckle + local));
}

/// One iteration, written as flows between each pixel and those above and to the left of it.
static void diffusePatch(Patch patch, double lambda) {
    const double speckle = speckleOf(patch);
    Patch change = {{0}};
    for (int i = 0; i < kHeight; i++) {
        for (int j = 0; j < kWidth; j++) {
            const int above = (i + kHeight - 1) % kHeight;
            const int left = (j + kWidth - 1) % kWidth;
            const double rate = lambda / 4 * coefficientAt(patch, i, j, speckle);
            const double fromAbove = rate * (patch[above][j] - patch[i][j]);
            const double fromLeft = rate * (patch[i][left] - patch[i][j]);
            change[i][j] += fromAbove + fromLeft;
            change[above][j] -= fromAbove;
            change[i][left] -= fromLeft;
        }
    }
    for (int i = 0; i < kHeight; i++)
        for (int j = 0; j < kWidth; j++)
            patch[i][j] += change[i][j];
}

int main(int argc, char** argv) {
    const Options options = parseOptions(&kProgram, argc, argv);
    Random random = {options.seed};
    Patch patch;
    for (int i = 0; i < kHeight; i++)
        for (int j = 0; j < kWidth; j++)
            patch[i][j] = randomBetween(&random, 1, 1.5F) * (i < kHeight / 2 && j < kWidth / 2 ? 2.0F : 1.0F);
    // Longer runs take shorter steps, or they would end with a blank image.
    Image image = {.rows = roundUp(options.n, kHeight),
                   .columns = roundUp(options.n, kWidth),
                   .iterations = options.steps,
                   .lambda = fminf(0.5F, 10 / (float)options.steps)};
    const size_t count = (size_t)image.rows * image.columns;
    image.pixels = allocate(count, sizeof(float));
    for (int i = 0; i < image.rows; i++)
        for (int left = 0; left < image.columns; left += kWidth)
            for (int j = 0; j < kWidth; j++)
                image.pixels[i * image.columns + left + j] = (float)patch[i % kHeight][j];

    const double seconds = solve(&image);

    if (options.corrupt)
        image.pixels[count / 2] += 0.01F;
    for (int iteration = 0; iteration < image.iterations; iteration++)
        diffusePatch(patch, image.lambda);
    double error = 0;
    for (int i = 0; i < image.rows; i++)
        for (int left = 0; left < image.columns; left += kWidth)
            for (int j = 0; j < kWidth; j++)
                error = worse(error, image.pixels[i * image.columns + left + j] - patch[i % kHeight][j]);
    return report(6 * count * sizeof(float), seconds, error, 2e-5 + 2e-7 * image.iterations);
}
