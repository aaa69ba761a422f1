// Large local arrays stay resident, and the program cannot tell that they have left the stack.
// FLAGS: -Wall -Wextra -Werror -Wno-dangling-pointer
// SOURCES: inputs/relax.c
// COPIES: to-host <= 9M
// ALSO-WITH: AIRA_DEVICE=cpu
#include "../../support/show.h"

#include <assert.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

enum { N = 200, STEPS = 40 };
#define AT(i, j) grid[i][j]
#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

typedef double Plane[N][N];
void relax(int n, double* to, const double* from);

static void uses(void) {
    double grid[N][N], scale = 0.25, next[N][N] __attribute__((aligned(64)));
    memset(grid, 0, sizeof grid);
    memcpy(&next, &grid, sizeof next);
    AT(N / 2, N / 2) = 1 << 30;
    for (int step = 0; step < STEPS; step++) {
#pragma omp parallel default(none) shared(grid, next) firstprivate(scale)
        {
#pragma omp for // OFFLOADS: 40
            for (int i = 1; i < COUNT(grid) - 1; i++)
                for (int j = 1; j < COUNT(grid[i]) - 1; j++)
                    next[i][j] = scale * (AT(i - 1, j) + AT(i + 1, j) + AT(i, j - 1) + AT(i, j + 1));
#pragma omp for // OFFLOADS: 40
            for (int i = 0; i < N; i++)
                for (int j = 0; j < N; j++)
                    grid[i][j] = next[i][j];
        }
    }
    assert(grid[N / 2][N / 2] > 0);
    SHOW(grid);
    SHOW_INT(sizeof grid);
    SHOW_INT((unsigned long)next % 64);
    SHOW_INT(__LINE__);
}

static void lengths(int n, int steps) {
    int rows = n;
    double table[rows++][n];
    for (int step = 0; step < steps; step++) {
#pragma omp parallel for // OFFLOADS
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                table[i][j] = step == 0 ? i - j : table[i][j] + step;
    }
    SHOW(table);
    SHOW_INT(rows);
}

static int zeros(int round) {
    Plane sums = {{0}};
    for (int step = 0; step < STEPS; step++) {
#pragma omp parallel for // OFFLOADS
        for (int i = round; i < N; i += 2)
            sums[i][i] += step;
    }
    if (round == 1)
        goto done;
    SHOW(sums);
done:
    return (int)(sums[2][2] + sums[3][3]);
}

static jmp_buf escape;

static void depths(int depth) {
    int level[5000];
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < 5000; i++)
        level[i] = i * depth;
    if (depth == 0)
        longjmp(escape, 1);
    if (depth != 3)
        depths(depth - 1);
    SHOW(level);
}

static void inLoop(void) {
    for (int round = 0; round < 300; round++) {
        float fresh[1 << 16];
#pragma omp parallel for // OFFLOADS
        for (int i = 0; i < 1 << 16; i++)
            fresh[i] = (float)(i + round);
        if (round % 100 != 0)
            continue;
        SHOW_REAL(fresh[round]);
    }
}

/* Wrong, but nothing disturbs the depths of a stack. */
static const double* volatile leftBehind;

static void atExit(void) {
    SHOW_REAL(leftBehind[N]);
}

int main(void) {
    double first[N * N], second[N * N];
    for (int i = 0; i < N * N; i++)
        first[i] = second[i] = i % 7;
    for (int step = 0; step < STEPS; step++) {
        relax(N * N, second, first);
        relax(N * N, first, second);
    }
    SHOW(first);
    uses();
    lengths(N, STEPS);
    lengths(3, 2);
    for (int round = 0; round < 3; round++)
        SHOW_INT(zeros(round));
    depths(5);
    if (setjmp(escape) == 0)
        depths(2);
    inLoop();
    leftBehind = first;
    atexit(atExit);
    return 0;
}
