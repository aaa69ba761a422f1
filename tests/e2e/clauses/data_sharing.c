// private, firstprivate, lastprivate, shared and default.
#include "../../support/show.h"

enum { N = 120 };
static int a[N];
static int globalScratch = 17;

struct Pair {
    int first, second;
};

static void privateLeavesTheOriginal(void) {
    int scratch = 42;
#pragma omp parallel for private(scratch, globalScratch) // OFFLOADS
    for (int i = 0; i < N; i++) {
        scratch = 2 * i;
        globalScratch = scratch + 1;
        a[i] = scratch * globalScratch;
    }
    SHOW(a);
    SHOW_INT(scratch);
    SHOW_INT(globalScratch);
}

static void firstprivateStartsFromTheOriginal(void) {
    int offset = 9, table[4] = {2, 3, 5, 7};
    struct Pair pair = {4, -6};
    int* out = a;
#pragma omp parallel for firstprivate(offset, table, pair, out) // OFFLOADS
    for (int i = 0; i < N; i++)
        out[i] = offset + table[i % 4] * pair.first + pair.second;
    SHOW(a);
}

static void lastprivateEndsWithTheLastIteration(void) {
    int i, square = -1, both = 3, row[3];
    struct Pair pair;
#pragma omp parallel for lastprivate(i, square, pair, row) // OFFLOADS
    for (i = N - 1; i > 10; i -= 7) {
        square = i * i;
        pair = (struct Pair){i, a[i]};
        for (int k = 0; k < 3; k++)
            row[k] = i + k;
    }
#pragma omp parallel for firstprivate(both) lastprivate(both)
    for (int j = 0; j < N; j++)
        if (j == N - 1)
            both += j;
    SHOW_INT(i);
    SHOW_INT(square);
    SHOW_INT(both);
    SHOW(pair);
    SHOW(row);
}

static void counterIsPrivate(void) {
    int i = -5;
#pragma omp parallel for // OFFLOADS
    for (i = 0; i < N; i++)
        a[i] = i;
    SHOW_INT(i);
}

static void defaultNone(void) {
    int scale = 3, count = N, t;
#pragma omp parallel for default(none) shared(a, count) firstprivate(scale) private(t) // OFFLOADS
    for (int i = 0; i < count; i++) {
        t = a[i];
        a[i] = t * scale;
    }
#pragma omp parallel default(none) shared(a, count)
    {
#pragma omp for // OFFLOADS
        for (int i = 0; i < count; i++)
            a[i]++;
    }
    SHOW(a);
}

static void registerAndConstVariables(void) {
    register int bias = 11;
    register int i;
    const int scale = a[2];
#pragma omp parallel for // OFFLOADS
    for (i = 0; i < N; i++)
        a[i] = a[i] * scale + bias;
    SHOW(a);
}

int main(void) {
    privateLeavesTheOriginal();
    firstprivateStartsFromTheOriginal();
    lastprivateEndsWithTheLastIteration();
    counterIsPrivate();
    defaultNone();
    registerAndConstVariables();
    return 0;
}
