// Each thread waits for the one before it to get past the loop, so the team can never meet there.
#include "../../support/show.h"

#include <omp.h>
#include <sched.h>

enum { N = 100 };
static int a[N], turn;

static void sweep(void) {
#pragma omp for nowait // STAYS: do not all reach
    for (int i = 0; i < N; i++)
        a[i] = i * i;
}

int main(void) {
#pragma omp parallel
    {
        while (__atomic_load_n(&turn, __ATOMIC_ACQUIRE) != omp_get_thread_num())
            sched_yield();
        sweep();
        __atomic_add_fetch(&turn, 1, __ATOMIC_RELEASE);
    }
    SHOW(a);
}
