#include "../../../common/target_support.h"
#include "../mri_q.h"

typedef struct {
    float kx, ky, kz, magnitude;
} Sample;

double solve(Scanner* scanner) {
    requireDevice();
    const int sampleCount = scanner->sampleCount;
    const int count = scanner->voxelCount;
    const float *x = scanner->x, *y = scanner->y, *z = scanner->z;
    float *qReal = scanner->qReal, *qImaginary = scanner->qImaginary;
    Sample* samples = allocate(sampleCount, sizeof(Sample));
    for (int k = 0; k < sampleCount; k++) {
        const float real = scanner->phiReal[k];
        const float imaginary = scanner->phiImaginary[k];
        samples[k] = (Sample){kTwoPi * scanner->kx[k], kTwoPi * scanner->ky[k], kTwoPi * scanner->kz[k],
                              real * real + imaginary * imaginary};
    }
    double seconds = 0;

#pragma omp target data map(to : samples[0 : sampleCount], x[0 : count], y[0 : count], z[0 : count])                   \
    map(from : qReal[0 : count], qImaginary[0 : count])
    {
        const double start = wallSeconds();
#pragma omp target teams distribute parallel for simd
        for (int v = 0; v < count; v++) {
            float real = 0;
            float imaginary = 0;
            for (int k = 0; k < sampleCount; k++) {
                const float phase = samples[k].kx * x[v] + samples[k].ky * y[v] + samples[k].kz * z[v];
                real += samples[k].magnitude * cosf(phase);
                imaginary += samples[k].magnitude * sinf(phase);
            }
            qReal[v] = real;
            qImaginary[v] = imaginary;
        }
        seconds = wallSeconds() - start;
    }

    free(samples);
    return seconds;
}
