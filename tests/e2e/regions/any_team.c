// A region whose loops all run on a device may go on with one thread, but only if nothing in it can tell.
#include "../../support/show.h"

#include <omp.h>

enum { N = 64, ROUNDS = 30 };
static int a[N], b[N];
static int counted, told;

static void shift(const int* from, int* to) {
#pragma omp for // OFFLOADS
    for (int i = 0; i < N; i++)
        to[i] = from[(i + 1) % N] + 1;
}

static void count(int* counter) {
#pragma omp atomic
    ++*counter;
}

static void oblivious(int* from, int* to) {
#pragma omp parallel firstprivate(from, to)
    for (int step = 0; step < 2; step++) {
        shift(from, to);
        int* const old = from;
        from = to;
        to = old;
#pragma omp single
        counted++;
    }
}

static void observant(void) {
    int sum = 0;
#pragma omp parallel
    {
        shift(a, b);
        count(&counted);
    }
#pragma omp parallel
    {
        shift(b, a);
#pragma omp master
        told += omp_get_num_threads();
    }
#pragma omp parallel reduction(+ : sum)
    {
        shift(a, b);
        sum++;
    }
#pragma omp parallel
    {
#pragma omp for schedule(static)
        for (int i = 0; i < N; i++)
            a[i] += omp_get_thread_num();
    }
    told += sum;
}

int main(void) {
    for (int round = 0; round < ROUNDS; round++) {
        oblivious(a, b);
        observant();
        told += omp_get_max_threads();
    }
    SHOW(a);
    SHOW_INT(counted);
    SHOW_INT(told);
    return 0;
}
