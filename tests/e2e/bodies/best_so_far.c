// Critical sections that keep a best value in a form that is no plain minimum. The values tend downwards, so that
// many iterations compete for the lock.
#include "../../support/show.h"

enum { N = 60000 };
static int a[N];

static void behindPointers(int* best, int* where) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
#pragma omp critical
        if (a[i] < *best) {
            *best = a[i];
            *where = i;
        }
    }
}

static void tiesBrokenByIndex(void) {
    struct {
        double value;
        int index;
    } best = {1e9, -1};
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
        const int value = a[i] / 1000;
#pragma omp critical
        if (value < best.value || (value == best.value && i < best.index)) {
            best.value = value;
            best.index = i;
        }
    }
    printf("%g %d\n", best.value, best.index);
}

static void indexAlone(void) {
    int where = 0;
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
#pragma omp critical
        if (a[i] < a[where])
            where = i;
    }
    SHOW_INT(where);
}

static void waitingThroughTheSection(void) {
    int turn = 0, order[4];
#pragma omp parallel for num_threads(4) // STAYS
    for (int i = 0; i < 4; i++) {
        for (int done = 0; !done;) {
#pragma omp critical
            if (turn == i) {
                order[i] = turn;
                turn = i + 1;
                done = 1;
            }
        }
    }
    SHOW(order);
}

int main(void) {
    for (int i = 0; i < N; i++)
        a[i] = N - (i ^ 21);
    int best = 1 << 30, where = -1;
    behindPointers(&best, &where);
    printf("%d %d\n", best, where);
    tiesBrokenByIndex();
    indexAlone();
    waitingThroughTheSection();
    return 0;
}
