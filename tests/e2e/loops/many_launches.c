// A long run of short launches keeps its order, in either direction and when gathered into graphs. A trace waits for
// every launch, so it is the run without one that gathers them.
// ALSO-WITH: AIRA_TRACE=
#include "../../support/filled.h"
#include "../../support/show.h"

static void mix(unsigned* to, const unsigned* from, int count, unsigned salt) {
#pragma omp parallel for // OFFLOADS
    for (int i = 1; i < count - 1; i++)
        to[i] = (from[i - 1] * 3 + from[i + 1] * 5 + salt) ^ to[i];
}

static void turn(unsigned* values, int count) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < count; i++)
        values[i] = values[i] << 5 | values[i] >> 27;
}

// More items than a GPU's largest grid has threads, with a last block that is not full.
static void manyRounds(long count) {
    unsigned char* bytes = calloc(count + 1, 1);
    for (int step = 0; step < 2; step++) {
#pragma omp parallel for // OFFLOADS
        for (long i = 0; i < count; i++)
            if (bytes[i] < 200)
                bytes[i] += (unsigned char)(1 + i % 7);
    }
    SHOW_MANY(bytes, count + 1);
}

int main(void) {
    enum { COUNT = 3001 };
    unsigned *a = filled(COUNT), *b = filled(COUNT);
    for (int step = 0; step < 900; step++) {
        mix(b, a, COUNT - step % 3 * 300, step / 100);
        mix(a, b, COUNT, 1);
        if (step % 7 == 0)
            turn(a, COUNT - step);
        if (step % 211 == 210)
            a[step] += b[step];
    }
    SHOW_MANY(a, COUNT);
    SHOW_MANY(b, COUNT);
    manyRounds(9000077);
    return 0;
}
