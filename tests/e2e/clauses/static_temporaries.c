// Static variables that serve as temporaries. A value that nothing can read need not come back, but all others must.
#include "../../support/show.h"

enum { N = 48 };
static long cells[N][N];
static long scaled, printedLater, afterCall, viaPointer, byClause, inNextRound;

static void neverReadAfterwards(void) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            scaled = i * 3L + j;
            cells[i][j] = scaled * scaled;
        }
    scaled = 5;
    SHOW_INT(scaled + cells[N - 1][N - 1]);
    SHOW(cells);
}

/* One iteration writes each of them, so that there is no race. */
static void leave(long value) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
        cells[i][0] += value;
        if (i == 7)
            printedLater = afterCall = viaPointer = byClause = inNextRound = cells[i][0] % 1000 + 2;
    }
}

static void readInOtherFunctions(void) {
    const long* pointer = &viaPointer;
    afterCall = 1;
    leave(11);
    const long seen = afterCall;
    SHOW_INT(seen);
    SHOW_INT(printedLater);
    SHOW_INT(*pointer);

    long sum = 0;
#pragma omp parallel for firstprivate(byClause) reduction(+ : sum) // OFFLOADS
    for (int i = 0; i < N; i++)
        sum += byClause;
    SHOW_INT(sum);

    inNextRound = 0;
    for (int round = 0; round < 3; round++) {
        sum += inNextRound;
        leave(round);
    }
    SHOW_INT(sum);
}

int main(void) {
    neverReadAfterwards();
    readInOtherFunctions();
    return 0;
}
