// Shared scalars that the author meant to be private. They work on the CPU because the optimiser keeps them in
// registers.
#include "../../support/show.h"

enum { N = 64 };
static int a[N][N], b[N];

static void innerCounter(void) {
    int i, j;
#pragma omp parallel for // OFFLOADS
    for (i = 0; i < N; i++)
        for (j = 0; j < N; j++)
            a[i][j] = i * N + j;
    SHOW(a);
}

static void temporaries(void) {
    int i, j, sum;
    double half;
#pragma omp parallel for // OFFLOADS
    for (i = 0; i < N; i++) {
        sum = 0;
        for (j = 0; j < N; j++)
            sum += a[i][j];
        half = sum * 0.5;
        b[i] = (int)half;
    }
    SHOW(b);
}

static void search(int wanted) {
    int found = 0, where = -1;
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++)
        if (a[i][0] == wanted) {
            found = 1;
            where = i;
        }
    SHOW_INT(found);
    SHOW_INT(where);
}

static void sharedFlagComesBack(void) {
    search(17 * N);
    search(-1);
}

static void writtenByOneIterationOnly(void) {
    int first = -1;
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
        b[i] = a[i][i];
        if (i == 0)
            first = b[i] + 5;
    }
    SHOW_INT(first);
}

int main(void) {
    innerCounter();
    temporaries();
    sharedFlagComesBack();
    writtenByOneIterationOnly();
    return 0;
}
