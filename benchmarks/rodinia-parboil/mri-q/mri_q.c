#include "mri_q.h"

#include <stdlib.h>

struct Sample {
    float kx, ky, kz, magnitude;
};

double solve(Scanner* scanner) {
    struct Sample* samples = allocate(scanner->sampleCount, sizeof(struct Sample));

    const double start = wallSeconds();
#pragma omp parallel
    {
#pragma omp for
        for (int k = 0; k < scanner->sampleCount; k++) {
            const float real = scanner->phiReal[k];
            const float imaginary = scanner->phiImaginary[k];
            samples[k].kx = scanner->kx[k];
            samples[k].ky = scanner->ky[k];
            samples[k].kz = scanner->kz[k];
            samples[k].magnitude = real * real + imaginary * imaginary;
        }

#pragma omp for
        for (int v = 0; v < scanner->voxelCount; v++) {
            float real = 0;
            float imaginary = 0;
            for (int k = 0; k < scanner->sampleCount; k++) {
                const float phase = kTwoPi * (samples[k].kx * scanner->x[v] + samples[k].ky * scanner->y[v] +
                                              samples[k].kz * scanner->z[v]);
                real += samples[k].magnitude * cosf(phase);
                imaginary += samples[k].magnitude * sinf(phase);
            }
            scanner->qReal[v] = real;
            scanner->qImaginary[v] = imaginary;
        }
    }
    const double seconds = wallSeconds() - start;

    free(samples);
    return seconds;
}
