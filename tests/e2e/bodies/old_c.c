// C from before 1999, which GCC 12 still accepts.
// FLAGS: -w
#include "../../support/show.h"

static double a[25];
static count = 25;

static double scaled(x, by)
float x;
{
    return x * by;
}

fill(values, n) double* values;
{
    int i;
#pragma omp parallel for // OFFLOADS
    for (i = 0; i < n; i++)
        values[i] = scaled(i + 0.5, 3) + declaredLater(i) + abs(-i);
    return;
}

main() {
    int* wrongType = a;
    fill(wrongType, count);
    SHOW(a);
    exit(0);
}

declaredLater(n) {
    return n * n;
}
