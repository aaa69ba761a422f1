// Static arrays inside a function stay resident like any global.
// COPIES: to-host <= 4M
#include "../../support/show.h"

enum { N = 100000 };

static void relax(double* to, const double* from) {
#pragma omp parallel for // OFFLOADS: 40
    for (int i = 1; i < N - 1; i++)
        to[i] = from[i - 1] + from[i + 1] > 9 ? i % 5 : from[i] + 1;
}

int main(void) {
    static double first[N], second[N];
    static int mine[N];
#pragma omp threadprivate(mine)
    for (int step = 0; step < 20; step++) {
        relax(second, first);
        relax(first, second);
        mine[step] = (int)first[step];
    }
    SHOW(first);
    SHOW(mine);
    return 0;
}
