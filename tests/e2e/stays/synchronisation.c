// Iterations that wait for one another need the CPU's threads.
#include "../../support/show.h"

#include <omp.h>

enum { N = 40 };
static int a[N];

static void spinWait(void) {
    static volatile int done[4];
#pragma omp parallel for schedule(static, 1) // STAYS
    for (int i = 0; i < 4; i++) {
        while (i > 0 && !done[i - 1]) {
        }
        a[i + 1] = a[i] * 2 + 1;
#pragma omp flush
        done[i] = 1;
    }
    SHOW(a);
}

static void spinWaitOnAnAtomic(void) {
    int turn = 0;
#pragma omp parallel for schedule(static, 1) // STAYS
    for (int i = 0; i < 4; i++) {
        int now;
        do {
#pragma omp atomic read seq_cst
            now = turn;
        } while (now != i);
        a[0] = a[0] * 3 + i;
#pragma omp atomic write seq_cst
        turn = i + 1;
    }
    SHOW(a);
}

static void locks(void) {
    omp_lock_t lock;
    int sum = 0;
    omp_init_lock(&lock);
#pragma omp parallel for // STAYS: lock
    for (int i = 0; i < N; i++) {
        omp_set_lock(&lock);
        sum += i;
        omp_unset_lock(&lock);
    }
    omp_destroy_lock(&lock);
    SHOW_INT(sum);
}

static void ordered(void) {
    unsigned hash = 0;
#pragma omp parallel for ordered // STAYS: ordered
    for (int i = 0; i < N; i++) {
#pragma omp ordered
        hash = hash * 31 + i;
    }
    SHOW_INT(hash);
}

static void tasks(void) {
#pragma omp parallel for // STAYS: task
    for (int i = 0; i < N; i++) {
#pragma omp task
        a[i] = 2 * i;
    }
#pragma omp parallel
#pragma omp single
#pragma omp taskloop
    for (int i = 0; i < N; i++)
        a[i] += i;
    SHOW(a);
}

static void scan(void) {
    int sum = 0;
#pragma omp parallel for reduction(inscan, + : sum)
    for (int i = 0; i < N; i++) {
        sum += i;
#pragma omp scan inclusive(sum)
        a[i] = sum;
    }
    SHOW(a);
}

int main(void) {
    spinWait();
    spinWaitOnAnAtomic();
    locks();
    ordered();
    tasks();
    scan();
    return 0;
}
