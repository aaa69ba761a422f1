// A launch whose team would have one thread stays on the CPU, even where the device is forced.
// ALSO-WITH: OMP_NUM_THREADS=1
#include "../../support/show.h"

#include <omp.h>

enum { N = 200 };
static int a[N], b[4][N];

static void orphan(int add) {
#pragma omp for // PLACES: cpu device cpu
    for (int i = 0; i < N; i++)
        a[i] += add;
}

int main(void) {
    for (int parallel = 0; parallel < 2; parallel++) {
#pragma omp parallel for if (parallel) // PLACES: cpu device
        for (int i = 0; i < N; i++)
            a[i] += i;
    }
    for (int threads = 1; threads <= 2; threads++) {
#pragma omp parallel for num_threads(threads) // PLACES: cpu device
        for (int i = 0; i < N; i++)
            a[i] *= 3;
    }

    orphan(1);
#pragma omp parallel
    orphan(2);

#pragma omp parallel num_threads(4)
    {
        int* row = b[omp_get_thread_num()];
#pragma omp parallel for // STAYS: one thread
        for (int i = 0; i < N; i++)
            row[i] = a[i];
    }

    omp_set_num_threads(1);
#pragma omp parallel
    orphan(3);
#pragma omp parallel for // STAYS: one thread
    for (int i = 1; i < N; i++)
        a[i] += a[i - 1];
    SHOW(a);
    SHOW(b);
}
