// Choices between two places in one array, whose range must cover both.
#include "../../support/show.h"

#include <stdlib.h>

enum { SIDE = 96, CELLS = SIDE * SIDE };

struct Pair {
    long weight;
    long *left, *right;
};

static long* filled(int count) {
    long* cells = malloc(count * sizeof(long));
    for (int i = 0; i < count; i++)
        cells[i] = i * 7919L % 1009;
    return cells;
}

static void readsInOneAllocation(int n, const long* from, long* to) {
#pragma omp parallel for // VARIANT: _[0-9]+(_tiled)?$
    for (int r = 0; r < n; r++) {
        const long* row = from + (size_t)r * n;
        for (int c = 0; c < n; c++)
            to[r * n + c] = (c < n - 1 ? row[c + 1] : row[c]) * 3 + row[c];
    }
}

static void writesFarApart(int n, long* cells, const long* keys, long far) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < n; i++) {
        long* here = cells + i;
        *(keys[i] % 2 ? here : here + far) += i;
    }
}

static void writesThatMeetInARow(int n, long* cells) {
#pragma omp parallel for // OFFLOADS
    for (int r = 0; r < n; r++)
        for (int c = 0; c < n - 1; c++) {
            long* here = cells + r * n + c;
            *(c % 3 ? here + 1 : here) += *here;
        }
}

static void fieldsAndPrivateArrays(int n, const struct Pair* pairs, long* out) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < n; i++) {
        long sums[4] = {0};
        for (int k = 0; k < SIDE; k++)
            *(k & i ? &sums[1] : &sums[k % 4]) += (*(pairs[i].weight % 2 ? &pairs[i].left : &pairs[i].right))[k];
        out[i] = sums[0] + 2 * sums[1] + 3 * sums[2] + 4 * sums[3];
    }
}

int main(int count, char** arguments) {
    (void)arguments;
    const int n = SIDE - count;
    long* cells = filled(40 * CELLS);
    long* keys = filled(CELLS);
    readsInOneAllocation(n, cells, cells + CELLS);
    writesFarApart(n * n, cells + 20 * CELLS, keys, 17L * CELLS * count);
    writesFarApart(n * n, cells + 20 * CELLS, keys, -17L * CELLS * count);
    writesThatMeetInARow(n, cells);
    struct Pair* pairs = malloc(n * sizeof *pairs);
    for (int i = 0; i < n; i++)
        pairs[i] = (struct Pair){keys[i], filled(SIDE + i) + i, cells + i * SIDE};
    fieldsAndPrivateArrays(n, pairs, keys);
    SHOW_MANY(cells, 40 * CELLS);
    SHOW_MANY(keys, n);
    return 0;
}
