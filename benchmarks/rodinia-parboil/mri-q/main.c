/// The check recomputes sampled voxels in double precision. It covers the others through symmetry: the voxels lie in
/// pairs x and -x, whose values are complex conjugates.
#include "mri_q.h"

static const Program kProgram = {.name = "mri-q",
                                 .nCounts = "voxels along a side",
                                 .stepsCount = "samples of the trajectory",
                                 .largestN = 1000,
                                 .tiny = {13, 300},
                                 .small = {40, 1400},
                                 .medium = {72, 2300},
                                 .large = {128, 4200}};

enum { kCheckedVoxels = 64 };

static float* randomArray(Random* random, int count, float limit) {
    float* values = allocate(count, sizeof(float));
    for (int i = 0; i < count; i++)
        values[i] = randomBetween(random, -limit, limit);
    return values;
}

/// One coordinate of each voxel of a cube of side 1 round the origin. It changes after every `stride` voxels.
static float* coordinates(int n, int stride) {
    float* values = allocate((size_t)n * n * n, sizeof(float));
    for (int v = 0; v < n * n * n; v++)
        values[v] = (float)(2 * (v / stride % n) - (n - 1)) / (float)(2 * n);
    return values;
}

/// Relative to the sum of the magnitudes, the largest value that Q can take.
static double largestError(const Scanner* s, Random* random) {
    double error = 0;
    double total = 0;
    for (int sample = 0; sample < kCheckedVoxels; sample++) {
        const int v = sampleIndex(random, sample, s->voxelCount);
        double real = 0;
        double imaginary = 0;
        total = 0;
        for (int k = 0; k < s->sampleCount; k++) {
            const double magnitude = s->phiReal[k] * s->phiReal[k] + s->phiImaginary[k] * s->phiImaginary[k];
            const double turns = (double)s->kx[k] * s->x[v] + (double)s->ky[k] * s->y[v] + (double)s->kz[k] * s->z[v];
            real += magnitude * cos(2 * M_PI * turns);
            imaginary += magnitude * sin(2 * M_PI * turns);
            total += magnitude;
        }
        error = worse(worse(error, s->qReal[v] - real), s->qImaginary[v] - imaginary);
    }
    for (int v = 0, opposite = s->voxelCount - 1; v <= opposite; v++, opposite--)
        error = worse(worse(error, s->qReal[v] - s->qReal[opposite]), s->qImaginary[v] + s->qImaginary[opposite]);
    return error / total;
}

int main(int argc, char** argv) {
    const Options options = parseOptions(&kProgram, argc, argv);
    const int n = options.n;
    const float highestFrequency = 12;
    Random random = {options.seed};
    Scanner scanner = {.sampleCount = options.steps,
                       .voxelCount = n * n * n,
                       .x = coordinates(n, 1),
                       .y = coordinates(n, n),
                       .z = coordinates(n, n * n)};
    scanner.kx = randomArray(&random, options.steps, highestFrequency);
    scanner.ky = randomArray(&random, options.steps, highestFrequency);
    scanner.kz = randomArray(&random, options.steps, highestFrequency);
    scanner.phiReal = randomArray(&random, options.steps, 1);
    scanner.phiImaginary = randomArray(&random, options.steps, 1);
    scanner.qReal = allocate(scanner.voxelCount, sizeof(float));
    scanner.qImaginary = allocate(scanner.voxelCount, sizeof(float));

    const double seconds = solve(&scanner);

    if (options.corrupt)
        scanner.qReal[scanner.voxelCount / 3] += 1;
    const size_t workingSet = (5 * (size_t)scanner.voxelCount + 9 * (size_t)scanner.sampleCount) * sizeof(float);
    return report(workingSet, seconds, largestError(&scanner, &random), 3e-5);
}
