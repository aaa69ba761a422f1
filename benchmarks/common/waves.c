#include "waves.h"

Wave insulatedWave(int cells, int halfPeriods) {
    const double angle = M_PI * halfPeriods / cells;
    const Wave wave = {allocate(cells, sizeof(double)), 2 * cos(angle) - 2};
    for (int i = 0; i < cells; i++)
        wave.at[i] = cos(angle * (i + 0.5));
    return wave;
}

Wave pinnedWave(int points, int halfPeriods) {
    const double angle = M_PI * halfPeriods / (points - 1);
    const Wave wave = {allocateZeroed(points, sizeof(double)), 2 * cos(angle) - 2};
    for (int i = 1; i < points - 1; i++)
        wave.at[i] = sin(angle * i);
    return wave;
}

int lastingHalfPeriods(Random* random, int cells, int steps) {
    return 1 + (int)(randomBetween(random, 0.2F, 0.45F) * (cells - 2) / sqrt(steps));
}

double geometricSum(double factor, int steps) {
    return (1 - pow(factor, steps)) / (1 - factor);
}
