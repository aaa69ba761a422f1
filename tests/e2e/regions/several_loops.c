// Regions that hold several loops, with other code between them.
// ALSO-WITH: AIRA_DEVICE=auto
// ALSO-WITH: OMP_NUM_THREADS=7
#include "../../support/show.h"

#include <omp.h>

enum { N = 128 };
static long a[N], b[N];

static void scalarCodeBetween(void) {
    long sum = 0;
#pragma omp parallel
    {
        int scale = 3;
#pragma omp for // OFFLOADS
        for (int i = 0; i < N; i++)
            a[i] = scale * i;
        scale += (int)a[5];
#pragma omp for reduction(+ : sum) // OFFLOADS
        for (int i = 0; i < N; i++)
            sum += a[N - 1 - i] * scale;
        long mean = sum / N;
#pragma omp for // OFFLOADS
        for (int i = 0; i < N; i++)
            b[i] = a[i] - mean;
    }
    SHOW(b);
}

static void nowaitAndBarriers(void) {
#pragma omp parallel
    {
#pragma omp for schedule(static) nowait // OFFLOADS
        for (int i = 0; i < N; i++)
            a[i] += i;
#pragma omp for schedule(static) nowait // OFFLOADS
        for (int i = 0; i < N; i++)
            b[i] += a[i];
#pragma omp barrier
#pragma omp for // OFFLOADS
        for (int i = 0; i < N; i++)
            a[i] = b[(i + 50) % N];
    }
    SHOW(a);
}

// OpenMP promises that equal static schedules give a thread the same iterations, so no barrier is needed here even
// though the second loop cannot leave the CPU.
static void nowaitBeforeALoopThatStays(void) {
#pragma omp parallel
    {
#pragma omp for schedule(static) nowait
        for (int i = 0; i < N; i++)
            a[i] = 7 * i;
#pragma omp for schedule(static) nowait // STAYS: long double
        for (int i = 0; i < N; i++)
            b[i] = (long)(a[i] * 1.5L);
#pragma omp for schedule(static)
        for (int i = 0; i < N; i++)
            a[i] += b[i];
    }
    SHOW(a);
}

static void singleAndMaster(void) {
    long pivot = 0;
    int visits = 0;
#pragma omp parallel
    {
        long mine;
#pragma omp for // OFFLOADS
        for (int i = 0; i < N; i++)
            a[i] = i * i;
#pragma omp single
        pivot = a[N / 2];
#pragma omp single copyprivate(mine)
        mine = a[3] + 1;
#pragma omp master
        {
            visits++;
            printf("pivot %ld\n", pivot);
            a[0] = -1;
        }
#pragma omp barrier
#pragma omp for // OFFLOADS
        for (int i = 0; i < N; i++)
            b[i] = a[i] - pivot + mine;
    }
    SHOW(b);
    SHOW_INT(visits);
}

static void timeLoop(void) {
    long change = 0;
#pragma omp parallel
    {
        long *from = a, *to = b;
        for (int step = 0; step < 6; step++) {
#pragma omp single
            change = 0;
#pragma omp for reduction(+ : change) // OFFLOADS: 6
            for (int i = 1; i < N - 1; i++) {
                to[i] = (from[i - 1] + from[i + 1]) / 2 + step;
                change += to[i] - from[i];
            }
            long* swapped = from;
            from = to;
            to = swapped;
        }
    }
    SHOW(a);
    SHOW_INT(change);
}

static void loopUntilConverged(void) {
    int again = 1, rounds = 0;
#pragma omp parallel
    while (again) {
#pragma omp barrier
#pragma omp single
        {
            again = 0;
            rounds++;
        }
#pragma omp for // OFFLOADS
        for (int i = 0; i < N; i++)
            if (a[i] > 100) {
                a[i] /= 3;
                again = 1;
            }
    }
    SHOW(a);
    SHOW_INT(rounds);
}

static void oncePerThread(void) {
    int arrivals = 0, sum = 0;
#pragma omp parallel reduction(+ : sum)
    {
#pragma omp atomic
        arrivals++;
        sum += 1000;
#pragma omp for // OFFLOADS
        for (int i = 0; i < N; i++)
            sum += i;
    }
    SHOW_INT(arrivals);
    SHOW_INT(sum);
}

static void valueThatDiffersAmongThreads(void) {
#pragma omp parallel
    {
        int mine = 10 * omp_get_thread_num();
#pragma omp for schedule(static)
        for (int i = 0; i < N; i++)
            a[i] = mine;
    }
    SHOW(a);
}

static void lastprivateOnALoop(void) {
    long last = 0, seen = 0;
#pragma omp parallel
    {
#pragma omp for lastprivate(last) // OFFLOADS
        for (int i = 0; i < N; i++)
            last = b[i] + i;
#pragma omp atomic
        seen += last;
    }
    SHOW_INT(seen);
}

int main(void) {
    scalarCodeBetween();
    nowaitAndBarriers();
    nowaitBeforeALoopThatStays();
    singleAndMaster();
    timeLoop();
    loopUntilConverged();
    oncePerThread();
    valueThatDiffersAmongThreads();
    lastprivateOnALoop();
    return 0;
}
