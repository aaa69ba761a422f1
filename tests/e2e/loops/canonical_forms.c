// Every way that OpenMP lets a loop be written visits the same iterations on a device.
// ALSO-WITH: AIRA_DEVICE=auto
#include "../../support/show.h"

enum { N = 300 };
static int a[N];

static void upwards(void) {
    int i;
#pragma omp parallel for // OFFLOADS
    for (i = 0; i < N; i++)
        a[i] = i;
#pragma omp parallel for // OFFLOADS
    for (i = 7; i <= 100; ++i)
        a[i] += 1000;
#pragma omp parallel for // OFFLOADS
    for (i = 1; i < N; i += 3)
        a[i] *= 2;
#pragma omp parallel for // OFFLOADS
    for (i = 2; N > i; i = i + 7)
        a[i] -= 5;
#pragma omp parallel for // OFFLOADS
    for (i = -20; i <= 20; i = 4 + i)
        a[i + 20] ^= i;
    SHOW(a);
}

static void downwards(void) {
#pragma omp parallel for // OFFLOADS
    for (int i = N - 1; i >= 0; i--)
        a[i] = -i;
#pragma omp parallel for // OFFLOADS
    for (int i = N - 1; i > 10; i -= 3)
        a[i] += 7;
#pragma omp parallel for // OFFLOADS
    for (int i = 50; -50 <= i; i = i - 9)
        a[i + 50] += i;
#pragma omp parallel for // OFFLOADS
    for (int i = 200; i > 0; i += -11)
        a[i] *= 3;
    SHOW(a);
}

static void untilEqual(void) {
#pragma omp parallel for // OFFLOADS
    for (int i = 5; i != 90; i++)
        a[i] += i;
#pragma omp parallel for // OFFLOADS
    for (int i = 90; i != 5; --i)
        a[i] *= 2;
    SHOW(a);
}

static void stepping(int begin, int end, int step) {
#pragma omp parallel for // OFFLOADS
    for (int i = begin; i < end; i += step)
        a[i] += step;
#pragma omp parallel for // OFFLOADS
    for (int i = end - 1; i >= begin; i -= step)
        a[i] *= 3;
    SHOW(a);
}

static void boundsKnownAtRunTime(void) {
    stepping(0, N, 1);
    stepping(13, 14, 5);
    stepping(3, 299, 37);
}

static void emptyRange(int begin, int end) {
#pragma omp parallel for
    for (int i = begin; i < end; i += 2)
        a[i] = 0;
#pragma omp parallel for
    for (unsigned i = begin; i < (unsigned)end; i++)
        a[i] = 0;
    SHOW(a);
}

static void noIterations(void) {
    emptyRange(5, 5);
    emptyRange(9, 2);
}

static void schedules(void) {
#pragma omp parallel for schedule(static, 3) // OFFLOADS
    for (int i = 0; i < N; i++)
        a[i] += 1;
#pragma omp parallel for schedule(dynamic) // OFFLOADS
    for (int i = 0; i < N; i++)
        a[i] *= 3;
#pragma omp parallel for schedule(guided, 4) proc_bind(spread) // OFFLOADS
    for (int i = 0; i < N; i++)
        a[i] -= i;
#pragma omp parallel for schedule(runtime) // OFFLOADS
    for (int i = 0; i < N; i++)
        a[i] ^= 9;
    SHOW(a);
}

int main(void) {
    upwards();
    downwards();
    untilEqual();
    boundsKnownAtRunTime();
    noIterations();
    schedules();
    return 0;
}
