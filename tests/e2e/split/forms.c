// A loop that is split between the CPU and a device must run each iteration once.
// ENV: AIRA_DEVICE=cpu+emu
// FLAGS: -Wall -Wextra -Wconversion -Werror
// ONLY: emu
#include "../../support/show.h"

#include <omp.h>

enum { N = 101 };
static int seen[3 * N], other[3 * N];

static void forms(int n, size_t size, int step) {
    int i = 0;
#pragma omp parallel for // PLACES: cpu+device
    for (i = 2; i <= n; i += step)
        seen[i] += i;
#pragma omp parallel for // PLACES: cpu+device
    for (long k = 2 * N; k > -1; k -= 7)
        seen[k] += 3;
#pragma omp parallel for // PLACES: cpu+device
    for (size_t k = size; k > 0; k--)
        seen[k] *= 2;
#pragma omp parallel for simd // PLACES: cpu+device
    for (long k = 0; n > k; k++)
        seen[k] -= 1;
#pragma omp parallel for collapse(2) schedule(dynamic, 2) // PLACES: cpu+device
    for (int row = 0; row != 3; row++)
        for (int column = 0; column < n; column++)
            seen[row * n + column] += row;
    SHOW(seen);
}

static void reduces(int n) {
    long sum = 5;
    int most = -1;
#pragma omp parallel for reduction(+ : sum) reduction(max : most) // PLACES: cpu+device
    for (int i = 0; i < n; i++) {
        sum += seen[i];
        most = seen[i] > most ? seen[i] : most;
    }
    SHOW_INT(sum);
    SHOW_INT(most);
}

// The second loop counts on having the same iterations as the first.
static void inTeam(int n) {
    long sum = 1, merged = 0;
#pragma omp parallel
    {
        long mine = 0;
#pragma omp for schedule(static) nowait // PLACES: cpu+device
        for (int i = 0; i < n; i++)
            other[i] = seen[i] + 1;
#pragma omp for schedule(static) reduction(+ : sum) nowait // PLACES: cpu+device
        for (int i = 0; i < n; i++) {
            sum += other[i];
            mine += i;
        }
#pragma omp atomic
        merged += mine;
    }
    SHOW_INT(sum);
    SHOW_INT(merged);
}

static void staysWhole(int n) {
    int last = 0;
#pragma omp parallel for lastprivate(last) // PLACES: device
    for (int i = 0; i < n; i++)
        last = seen[i] + i;
#pragma omp parallel for schedule(static) // PLACES: device
    for (int i = 0; i < n; i++)
        other[i] = omp_get_thread_num();
#pragma omp parallel for default(none) shared(seen, n) // PLACES: cpu+device
    for (int i = 0; i < n; i++)
        seen[i]++;
#pragma omp parallel for // PLACES: device
    for (unsigned i = 0; i < 3000000000U; i += 100000000)
        seen[i / 100000000]++;
    int flags[8] = {0};
#pragma omp parallel for reduction(| : flags[ : 8]) // PLACES: device
    for (int i = 0; i < n; i++)
        flags[i / 16] = 1;
    SHOW(flags);
    SHOW_INT(last);
    SHOW(other);
    SHOW(seen);
}

int main(void) {
    forms(N, N, 3);
    reduces(N);
    inTeam(N);
    staysWhole(N);
    return 0;
}
