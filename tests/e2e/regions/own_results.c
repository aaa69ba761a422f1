// Threads that go on to use their own totals must each get what their own iterations would have left.
// ALSO-WITH: OMP_NUM_THREADS=3
// ALSO-WITH: AIRA_VERIFY=1
#include "../../support/show.h"

#include <omp.h>

enum { N = 1003, MOST = 64 };
static int a[N], b[N];
static long sums[MOST];
static int least[MOST], where[MOST];

static void partialSums(int first, int n) {
#pragma omp parallel
    {
        const int me = omp_get_thread_num();
        long sum = me * 1000;
#pragma omp for nowait // OFFLOADS
        for (int i = first; i < n; i += 2)
            sum += a[i];
#pragma omp for schedule(static) // OFFLOADS
        for (int i = n - 1; i >= 0; i--)
            for (int j = 0; j < 40; j++)
                sum += a[(i + j) % N] * i;
        sums[me] = sum;
    }
    SHOW(sums);
}

static void firstMinimum(int n) {
#pragma omp parallel
    {
        int best = 50, at = -1;
#pragma omp for // OFFLOADS
        for (int i = 0; i < n; i++)
            if (a[i] < best) {
                best = a[i];
                at = i;
            }
        least[omp_get_thread_num()] = best;
        where[omp_get_thread_num()] = at;
    }
    SHOW(least);
    SHOW(where);
}

static void errorInALateShare(void) {
#pragma omp parallel
    {
        long sum = 0;
#pragma omp for // STAYS: only the host
        for (int i = 0; i < N; i++) {
            if (i == N - 2 && a[i] >= 0)
                printf("at %d\n", i);
            sum += a[i];
        }
        sums[omp_get_thread_num()] = sum;
    }
    SHOW(sums);
}

static void cannotBeShared(void) {
    long total = 0;
#pragma omp parallel
    {
        long sum = 0;
#pragma omp for // STAYS: goes on to use
        for (int i = 0; i < N; i++)
            sum += b[i] += a[i];
#pragma omp for schedule(static, 7) // STAYS: goes on to use
        for (int i = 0; i < N; i++)
            sum += a[i];
#pragma omp for reduction(+ : total) // STAYS: goes on to use
        for (int i = 0; i < N; i++) {
            sum += a[i];
            total += i;
        }
        sums[omp_get_thread_num()] = sum;
    }
    SHOW(sums);
    SHOW_INT(total);
}

static int thread(void) {
    return omp_get_thread_num();
}

// These look like merges of one total, but can tell which thread had how much of it.
static void unevenMerges(void) {
    long weighted = 0, products = 0, others = 0, best = -1, winner = -1;
#pragma omp parallel
    {
        const int weight = thread() + 1;
        long sum = 0;
#pragma omp for // OFFLOADS
        for (int i = 0; i < N; i++)
            sum += a[i];
#pragma omp atomic
        weighted += sum * weight;
    }
#pragma omp parallel
    {
        long sum = 0, count = 0;
#pragma omp for // OFFLOADS
        for (int i = 0; i < N; i++)
            sum += a[i], count++;
#pragma omp atomic
        products += sum * count;
    }
#pragma omp parallel
    {
        long sum = 0;
#pragma omp for // OFFLOADS
        for (int i = 0; i < N; i++)
            sum += a[i];
        if (omp_get_thread_num() > 0) {
#pragma omp atomic
            others += sum;
        }
    }
#pragma omp parallel
    {
        long most = -1;
#pragma omp for // OFFLOADS
        for (int i = 0; i < N; i++)
            most = i > most ? i : most;
#pragma omp critical
        if (most > best) {
            best = most;
            winner = omp_get_thread_num();
        }
    }
    printf("%ld %ld %ld %ld %ld\n", weighted, products, others, best, winner);
}

static void addToSlot(int slot) {
    long sum = 0;
#pragma omp for // OFFLOADS
    for (int i = 0; i < N; i++)
        sum += a[i];
#pragma omp atomic
    sums[slot] += sum;
}

// Each thread's part fits its type, or is rounded, where the whole would not be.
static void mergesThatConvert(void) {
    long wide = 0, rounded = 0, bits = 0;
#pragma omp parallel
    {
        int sum = 0;
#pragma omp for // OFFLOADS
        for (int i = 0; i < N; i++)
            sum += 4000000 + a[i];
#pragma omp atomic
        wide += sum;
    }
#pragma omp parallel
    {
        double sum = 0;
#pragma omp for // OFFLOADS
        for (int i = 0; i < N; i++)
            sum += 0.875;
#pragma omp atomic
        rounded += sum;
    }
#pragma omp parallel
    {
        long last = 0;
#pragma omp for // OFFLOADS
        for (int i = 0; i < N; i++)
            if (a[i] > 90)
                last = i;
#pragma omp atomic
        bits |= last;
    }
#pragma omp parallel
    addToSlot(omp_get_thread_num());
    printf("%ld %ld %ld\n", wide, rounded, bits);
    SHOW(sums);
}

int main(void) {
    for (int i = 0; i < N; i++)
        a[i] = i * 37 % 101;
    partialSums(5, N);
    partialSums(0, 3);
    firstMinimum(N);
    firstMinimum(2);
    errorInALateShare();
    cannotBeShared();
    unevenMerges();
    mergesThatConvert();
    return 0;
}
