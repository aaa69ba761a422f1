#include "hotspot.h"

#include <stdlib.h>

static float heated(const Material* m, float power, float here, float north, float south, float west, float east) {
    return here + (power + m->across * (west + east - 2 * here) + m->down * (north + south - 2 * here) +
                   m->toAir * (m->airTemperature - here));
}

static void advance(int n, Material material, const float* power, const float* now, float* next) {
#pragma omp parallel for firstprivate(material) schedule(static)
    for (int r = 0; r < n; r++) {
        const float* row = now + (size_t)r * n;
        const float* above = r > 0 ? row - n : row;
        const float* below = r < n - 1 ? row + n : row;
        for (int c = 0; c < n; c++) {
            const float west = c > 0 ? row[c - 1] : row[c];
            const float east = c < n - 1 ? row[c + 1] : row[c];
            next[r * n + c] = heated(&material, power[r * n + c], row[c], above[c], below[c], west, east);
        }
    }
}

double solve(Chip* chip) {
    float* next = allocate((size_t)chip->n * chip->n, sizeof(float));

    const double start = wallSeconds();
    for (int step = 0; step < chip->steps; step++) {
        advance(chip->n, chip->material, chip->power, chip->temperature, next);
        float* const old = chip->temperature;
        chip->temperature = next;
        next = old;
    }
    const double seconds = wallSeconds() - start;

    free(next);
    return seconds;
}
