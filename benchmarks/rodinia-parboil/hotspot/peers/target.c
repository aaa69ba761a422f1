#include "../../../common/target_support.h"
#include "../hotspot.h"

static void advance(int n, const Material* material, const float* power, const float* now, float* next) {
    const float across = material->across;
    const float down = material->down;
    const float toAir = material->toAir;
    const float air = material->airTemperature;
#pragma omp target teams distribute parallel for simd collapse(2)
    for (int r = 0; r < n; r++) {
        for (int c = 0; c < n; c++) {
            const int at = r * n + c;
            const float here = now[at];
            const float sides = now[c > 0 ? at - 1 : at] + now[c < n - 1 ? at + 1 : at];
            const float ends = now[r > 0 ? at - n : at] + now[r < n - 1 ? at + n : at];
            next[at] =
                here + (power[at] + across * (sides - 2 * here) + down * (ends - 2 * here) + toAir * (air - here));
        }
    }
}

double solve(Chip* chip) {
    requireDevice();
    const int cells = chip->n * chip->n;
    const float* power = chip->power;
    float* now = chip->temperature;
    float* next = allocate(cells, sizeof(float));
    double seconds = 0;

#pragma omp target data map(to : power[0 : cells], now[0 : cells]) map(alloc : next[0 : cells])
    {
        const double start = wallSeconds();
        for (int step = 0; step < chip->steps; step++) {
            advance(chip->n, &chip->material, power, now, next);
            float* const old = now;
            now = next;
            next = old;
        }
        seconds = wallSeconds() - start;
#pragma omp target update from(now[0 : cells])
    }

    chip->temperature = now;
    free(next);
    return seconds;
}
