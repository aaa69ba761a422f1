// The threads of a team agree on each loop, however far `nowait` lets them drift.
#include "../../support/show.h"

#include <omp.h>
#include <stdio.h>

enum { N = 400, STEPS = 50 };
static long a[N], b[N], c[N];

int main(void) {
    long sum = 0;
#pragma omp parallel
    for (int step = 0; step < STEPS; step++) {
        int mine = step % 10 == 0 ? omp_get_thread_num() : 0;
#pragma omp for nowait schedule(static) // OFFLOADS: 50
        for (int i = 0; i < N; i++)
            a[i] += i + step;
#pragma omp for nowait schedule(static) // STAYS
        for (int i = 0; i < N; i++)
            b[i] += a[i] + snprintf(NULL, 0, "%d", i);
#pragma omp for nowait schedule(static)
        for (int i = 0; i < N; i++)
            c[i] += b[i] + mine;
#pragma omp for reduction(+ : sum) schedule(static) // OFFLOADS: 50
        for (int i = 0; i < (step % 2 ? N : 0); i++)
            sum += c[i];
    }

#pragma omp parallel
    for (int round = 0; round < 2; round++) {
        int offset = round * omp_get_thread_num();
#pragma omp for schedule(static) // PLACES: device cpu
        for (int i = 0; i < N; i++)
            a[i] += offset;
    }
    printf("%ld\n", sum);
    SHOW(a);
    SHOW(c);
}
