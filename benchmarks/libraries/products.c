// Usage: products N... For each size, the least microseconds a call in a chain of dgemm calls, each of which reads the
// result of the last. It knows nothing of AIRA.
#include "../common/harness.h"

#include <stdio.h>
#include <stdlib.h>

void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*, const double*, const int*,
            const double*, const int*, const double*, double*, const int*);

enum { kRounds = 6 };

/// Every column of the factor sums to 1, so a matrix of ones stays what it is.
static double measure(int n) {
    const size_t cells = (size_t)n * n;
    double* factor = allocate(cells, sizeof(double));
    double* chain[2] = {allocate(cells, sizeof(double)), allocate(cells, sizeof(double))};
    for (size_t i = 0; i < cells; i++) {
        factor[i] = (i % 2 == 0 ? 0.5 : 1.5) / n;
        chain[0][i] = chain[1][i] = 1;
    }
    const double one = 1;
    const double zero = 0;
    const int calls = n > 4096 ? 1 : 2 + (int)(2e9 / ((double)cells * n + 1e5));
    double least = HUGE_VAL;
    for (int round = 0, turn = 0; round < kRounds && (round < 2 || least < 1); round++) {
        const double start = wallSeconds();
        for (int call = 0; call < calls; call++, turn = 1 - turn)
            dgemm_("N", "N", &n, &n, &n, &one, chain[turn], &n, factor, &n, &zero, chain[1 - turn], &n);
        least = fmin(least, (wallSeconds() - start) / calls);
    }
    const bool right = fabs(chain[0][cells - 1] - 1) < 1e-6 && fabs(chain[1][n] - 1) < 1e-6;
    free(factor);
    free(chain[0]);
    free(chain[1]);
    return right ? least : NAN;
}

int main(int argc, char** argv) {
    for (int i = 1; i < argc; i++)
        printf("%12.2f", 1e6 * measure(roundUp((int)strtol(argv[i], NULL, 10), 2)));
    puts("");
    return 0;
}
