// Serial loops round kernels report their progress, which must change nothing that they do. Kernels that are launched
// this often are also tried on other grids.
// FLAGS: -Wall -Wextra -Wconversion -Werror
#include "../../support/show.h"

#define STEPS (30 + 10)

enum { N = 1 << 19 };
static unsigned cells[N];
static int asked;

static void step(unsigned by) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++)
        cells[i] = cells[i] * 3 + by;
}

static int limit(void) {
    return ++asked < 4 ? 100 : 0;
}

int main(void) {
    struct {
        double time, end;
    } clock = {0, 1};
    for (unsigned i = 0; i < STEPS; i++)
        step(i);
    for (unsigned long i = 9; i != 0; i -= 3)
        step((unsigned)i);
    while (clock.time < clock.end) {
        step(1);
        clock.time += 0.25;
    }
    for (int i = 0; i < limit(); i++)
        step(2);
#pragma GCC unroll 2
    for (int i = 0; i < asked; i++)
        step(3);
    SHOW(cells);
    SHOW_INT(asked);
    return 0;
}
