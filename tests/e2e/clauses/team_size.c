// `if`, `num_threads` and omp_set_num_threads: a team of one thread may run code that more threads could not.
// ALSO-WITH: OMP_NUM_THREADS=1
#include "../../support/show.h"

#include <omp.h>

enum { N = 100 };
static unsigned a[N];
static int evaluations;

static int counted(int value) {
    evaluations++;
    return value;
}

// With `distance` 1 each iteration needs the one before, so the caller turns the threads off.
static void addEarlier(int distance) {
    // PLACES: device cpu
#pragma omp parallel for if (distance == 0)
    for (int i = 1; i < N; i++)
        a[i] += a[i - distance] + i;
    SHOW(a);
}

static void ifClause(void) {
    addEarlier(0);
    addEarlier(1);
}

static void addEarlierWith(int threads) {
    // PLACES: device cpu
#pragma omp parallel for num_threads(threads)
    for (int i = 1; i < N; i++)
        a[i] += a[i - (threads == 1)];
    SHOW(a);
}

static void numThreadsClause(void) {
    addEarlierWith(3);
    addEarlierWith(1);
}

static void oneThreadBySetting(void) {
    int before = omp_get_max_threads();
    omp_set_num_threads(1);
#pragma omp parallel for // STAYS: one thread
    for (int i = 1; i < N; i++)
        a[i] += a[i - 1];
#pragma omp parallel
    {
#pragma omp for // STAYS: one thread
        for (int i = 1; i < N; i++)
            a[i] ^= a[i - 1];
    }
    omp_set_num_threads(before);
    SHOW(a);
}

static void orphanedOutsideAnyRegion(void) {
#pragma omp for
    for (int i = 1; i < N; i++)
        a[i] += 3 * a[i - 1];
    SHOW(a);
}

static void nestedRegionHasOneThread(void) {
    static unsigned rows[4][N];
#pragma omp parallel for num_threads(2)
    for (int row = 0; row < 4; row++) {
#pragma omp parallel for
        for (int i = 1; i < N; i++)
            rows[row][i] = rows[row][i - 1] * 3 + row + i;
    }
    SHOW(rows);
}

static void clausesAreEvaluatedOnce(void) {
#pragma omp parallel for if (counted(1)) num_threads(counted(3)) schedule(dynamic, counted(4))
    for (int i = 0; i < N; i++)
        a[i]++;
    SHOW(a);
    SHOW_INT(evaluations);
}

static void teamIsAsLargeAsPromised(void) {
    int promised = omp_get_max_threads(), seen = 0;
#pragma omp parallel for reduction(max : seen)
    for (int i = 0; i < N; i++)
        seen = omp_get_num_threads();
    SHOW_INT(promised);
    SHOW_INT(seen);
}

int main(void) {
    ifClause();
    numThreadsClause();
    oneThreadBySetting();
    orphanedOutsideAnyRegion();
    nestedRegionHasOneThread();
    clausesAreEvaluatedOnce();
    teamIsAsLargeAsPromised();
    return 0;
}
