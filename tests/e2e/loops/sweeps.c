// Stencils that go to and fro between two grids, whose steps run as one kernel. random_sweeps.py has more shapes.
// ENV: AIRA_TRACE_WAITS=0
// FLAGS: -ffp-contract=off
#include "../../support/show.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIDE = 150, CELLS = SIDE * SIDE, LENGTH = 9000, STEPS = 23 };

static double* grid(int seed) {
    double* cells = malloc(CELLS * sizeof(double));
    for (int i = 0; i < CELLS; i++)
        cells[i] = (i * 7919L + seed * 104729L) % 1009 / 64.0;
    return cells;
}

static void relax(int n, const double* from, double* to, const double* source) {
#pragma omp parallel for // FUSES
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            to[i * n + j] =
                0.25 * (from[(i - 1) * n + j] + from[(i + 1) * n + j] + from[i * n + j - 1] + from[i * n + j + 1]) +
                source[i * n + j];
}

static void bothGridsAreRightAfterAnyNumberOfSteps(void) {
    double* grids[] = {grid(1), grid(2), grid(3)};
    for (int steps = 1; steps < 12; steps++) {
        for (int step = 0; step < steps; step++)
            relax(SIDE, grids[step % 2], grids[1 - step % 2], grids[2]);
        SHOW_MANY(grids[0], CELLS);
        SHOW_MANY(grids[1], CELLS);
    }
}

static void theHostStepsIn(void) {
    double* grids[] = {grid(4), grid(5), grid(6)};
    for (int step = 0; step < 5 * STEPS; step++) {
        relax(step / STEPS == 3 ? SIDE - 1 : SIDE, grids[step % 2], grids[1 - step % 2], grids[2]);
        if (step == STEPS)
            SHOW_MANY(grids[step % 2] + CELLS / 2, 1);
        if (step == 2 * STEPS)
            grids[0][SIDE] = grids[2][CELLS / 2] = -40;
    }
    fflush(stdout);
    if (fork() == 0) {
        SHOW_MANY(grids[0], CELLS);
        fflush(stdout);
        _exit(0);
    }
    wait(NULL);
    SHOW_MANY(grids[1], CELLS);
}

static void edgesThatAreClamped(int n, float* now, float* next) {
    for (int step = 0; step < STEPS; step++) {
#pragma omp parallel for // FUSES
        for (int r = 0; r < n; r++) {
            const float* row = now + (size_t)r * n;
            const float* above = r > 0 ? row - n : row;
            for (int c = 0; c < n; c++)
                next[r * n + c] = 0.5F * above[c] + 0.25F * (c < n - 1 ? row[c + 1] : row[c]) + 0.25F * row[c];
        }
        float* const old = now;
        now = next;
        next = old;
    }
    SHOW_MANY(now, n * n);
    SHOW_MANY(next, n * n);
}

/* Its last cell reads the first, which is no clamp. */
static void edgesThatWrapRound(int n, unsigned* now, unsigned* next) {
    for (int step = 0; step < STEPS; step++) {
#pragma omp parallel for // OFFLOADS
        for (int i = 0; i < n; i++)
            next[i] = now[i] * 3 + now[i < n - 1 ? i + 1 : 0];
        unsigned* const old = now;
        now = next;
        next = old;
    }
    SHOW_MANY(now, n);
}

static void inOneRegion(int n, unsigned* above, unsigned* below, const unsigned char* costs) {
#pragma omp parallel firstprivate(above, below)
    for (int step = 0; step < STEPS; step++) {
        const unsigned char* row = costs + step * 1000;
#pragma omp for // FUSES
        for (int i = 1; i < n - 1; i++)
            below[i] = row[i] + (above[i - 1] < above[i + 1] ? above[i - 1] : above[i + 1]);
        unsigned* const old = above;
        above = below;
        below = old;
    }
    SHOW_MANY(above, n);
    SHOW_MANY(below, n);
}

int main(int count, char** arguments) {
    (void)arguments;
    bothGridsAreRightAfterAnyNumberOfSteps();
    theHostStepsIn();
    float* reals = malloc(2 * CELLS * sizeof(float));
    for (int i = 0; i < 2 * CELLS; i++)
        reals[i] = (float)(i % 37);
    edgesThatAreClamped(SIDE - count, reals, reals + CELLS);
    edgesThatWrapRound(LENGTH - count, (unsigned*)grid(7), (unsigned*)grid(8));
    inOneRegion(LENGTH - count, (unsigned*)grid(9), (unsigned*)grid(10), (unsigned char*)grid(11));
    free(reals);
    return 0;
}
