// Inner loops may be spread over a device's threads only where their iterations really are independent.
#include "../../support/show.h"

enum { ROWS = 12, COLUMNS = 70 };
static unsigned grid[ROWS][COLUMNS], other[ROWS][COLUMNS], totals[ROWS];

static void independent(void) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            grid[i][j] = i * 131 + j * j;
    SHOW(grid);
}

static void prefixSum(void) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < ROWS; i++)
        for (int j = 1; j < COLUMNS; j++)
            grid[i][j] += grid[i][j - 1];
    SHOW(grid);
}

static void readsAhead(void) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS - 5; j++)
            grid[i][j] = grid[i][j + 5] * 3;
    SHOW(grid);
}

static void carriesAScalar(void) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < ROWS; i++) {
        unsigned running = i;
        for (int j = 0; j < COLUMNS; j++)
            other[i][j] = running = running * 3 + grid[i][j];
    }
    SHOW(other);
}

static void accumulatesInMemory(void) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            totals[i] += grid[i][j];
    SHOW(totals);
}

static void lastWriteWins(void) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            other[i][j / 4] = j;
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            other[i][20 + grid[i][j] % 7] = j;
    SHOW(other);
}

static void leavesEarly(void) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++) {
            if (grid[i][j] % 11 == 3)
                break;
            other[i][j] = 1;
        }
    SHOW(other);
}

static void workAroundTheInnerLoop(void) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < ROWS; i++) {
        totals[i]++;
        unsigned pivot = grid[i][3];
        for (int j = 0; j < COLUMNS; j++)
            grid[i][j] -= pivot;
        for (int j = 0; j < COLUMNS; j++)
            other[i][j] += grid[i][COLUMNS - 1 - j];
        totals[i] += other[i][9];
    }
    SHOW(grid);
    SHOW(other);
    SHOW(totals);
}

static void copyRows(unsigned* to, const unsigned* from, int stride, int width) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < width; j++)
            to[i * stride + j] = from[i * stride + j] + 1;
    SHOW(grid);
}

static void pointersThatOverlapAtRunTime(void) {
    unsigned* cells = (unsigned*)grid;
    copyRows(cells, (unsigned*)other, COLUMNS, COLUMNS);
    copyRows(cells, cells, COLUMNS, COLUMNS);
    copyRows(cells + 1, cells, COLUMNS, COLUMNS - 1);
    copyRows(cells, cells + 1, COLUMNS, COLUMNS - 1);
}

static void scatter(unsigned* cells, int step) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < 30; j++)
            cells[i * COLUMNS + j * step] = cells[i * COLUMNS + j * step] * 5 + j;
    SHOW(grid);
}

static void strideThatCanBeZero(void) {
    scatter((unsigned*)grid, 2);
    scatter((unsigned*)grid, 0);
}

int main(void) {
    independent();
    prefixSum();
    readsAhead();
    carriesAScalar();
    accumulatesInMemory();
    lastWriteWins();
    leavesEarly();
    workAroundTheInnerLoop();
    pointersThatOverlapAtRunTime();
    strideThatCanBeZero();
    return 0;
}
