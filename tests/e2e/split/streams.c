// Loops that stream through a small device, one after another: over the same arrays, over others, over several parts
// of one array, and between loops that need all of the device's memory.
// ENV: AIRA_DEVICE_MEMORY=64M
#include "../../support/filled.h"
#include "../../support/show.h"

#include <stdlib.h>

enum { COUNT = 9500003, FITS = 14000000 };

static void smooth(unsigned* to, const unsigned* from) {
    unsigned total = 0;
#pragma omp parallel for reduction(+ : total) // OFFLOADS
    for (int i = 1000; i < COUNT - 1000; i++)
        total += (to[i] += from[i - 1000] * 3 + from[i + 1000]) >> 3;
    SHOW_INT(total);
}

static void halves(unsigned* both) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < COUNT; i++)
        both[i] += both[COUNT + i] * 5;
}

static void fits(unsigned* values) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < FITS; i++)
        values[i] += i;
}

int main(void) {
    unsigned *a = filled(COUNT), *b = filled(COUNT), *both = filled(2 * COUNT);
    for (int step = 0; step < 2; step++) {
        smooth(a, b);
        smooth(b, a);
        smooth(a, both);
        halves(both);
        smooth(b, both + COUNT);
        fits(both);
    }
    SHOW_MANY(a, COUNT);
    SHOW_MANY(b, COUNT);
    SHOW_MANY(both, 2 * COUNT);
    return 0;
}
