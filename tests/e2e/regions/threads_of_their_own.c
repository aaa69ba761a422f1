// Programs that look at their threads see what they always saw.
// ALSO-WITH: OMP_NUM_THREADS=3
#include "../../support/show.h"

#include <omp.h>

enum { N = 100 };
static int a[N];
static int mine = 5;
#pragma omp threadprivate(mine)

static void threadprivateSurvives(void) {
    int total = 0;
#pragma omp parallel copyin(mine)
    mine += omp_get_thread_num();
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++)
        a[i] = i;
#pragma omp parallel for schedule(static)
    for (int i = 0; i < N; i++)
        a[i] += mine++;
#pragma omp parallel reduction(+ : total)
    total += mine * (omp_get_thread_num() + 1);
    SHOW(a);
    SHOW_INT(total);
}

static void dividedByHand(void) {
#pragma omp parallel
    {
        int me = omp_get_thread_num(), threads = omp_get_num_threads();
        for (int i = N * me / threads; i < N * (me + 1) / threads; i++)
            a[i] = me + i;
    }
    SHOW(a);
}

static void recordsTheOwner(void) {
#pragma omp parallel for schedule(static, 2)
    for (int i = 0; i < N; i++)
        a[i] = omp_get_thread_num();
    SHOW(a);
}

static void asksAboutTheTeam(void) {
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        a[i] = omp_in_parallel() + 10 * omp_get_level() + 100 * omp_get_max_threads();
    SHOW(a);
}

// The counts of one loop place the writes of the next, so both must divide their iterations alike.
static void countThenPlace(void) {
    int starts[65] = {0};
#pragma omp parallel
    {
        int me = omp_get_thread_num();
#pragma omp for schedule(static)
        for (int i = 0; i < N; i++)
            starts[me + 1] += i % 3 == 0;
#pragma omp single
        for (int t = 0; t < 64; t++)
            starts[t + 1] += starts[t];
#pragma omp for schedule(static)
        for (int i = 0; i < N; i++)
            if (i % 3 == 0)
                a[starts[me]++] = i;
    }
    SHOW(a);
}

static void scanInTwoPasses(void) {
    int totals[64] = {0};
#pragma omp parallel
    {
        int me = omp_get_thread_num(), sum = 0, before = 0;
#pragma omp for schedule(static) nowait
        for (int i = 0; i < N; i++)
            sum += i;
        totals[me] = sum;
#pragma omp barrier
        for (int t = 0; t < me; t++)
            before += totals[t];
#pragma omp for schedule(static)
        for (int i = 0; i < N; i++)
            a[i] = before += i;
    }
    SHOW(a);
}

int main(void) {
    threadprivateSurvives();
    dividedByHand();
    recordsTheOwner();
    asksAboutTheTeam();
    countThenPlace();
    scanInTwoPasses();
    return 0;
}
