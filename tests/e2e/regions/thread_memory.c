// Memory indexed by the thread's number, used in ways that are more than scratch or a sum.
// ALSO-WITH: OMP_NUM_THREADS=3
#include "../../support/show.h"

#include <omp.h>
#include <stdlib.h>

enum { N = 103, MOST_THREADS = 8 };
static int a[N];

static void eachThreadsSumIsPrinted(void) {
    long sums[MOST_THREADS] = {0}, chunked[MOST_THREADS] = {0}, nested[MOST_THREADS] = {0};
#pragma omp parallel for
    for (int i = N - 1; i >= 0; i--)
        sums[omp_get_thread_num()] += i;
#pragma omp parallel for schedule(static, 5) num_threads(3)
    for (int i = 0; i < N; i += 2)
        chunked[omp_get_thread_num()] += i;
#pragma omp parallel for collapse(2)
    for (int i = 0; i < 7; i++)
        for (int j = 0; j < 5; j++)
            nested[omp_get_thread_num()] += 10 * i + j;
    SHOW(sums);
    SHOW(chunked);
    SHOW(nested);
}

static void scratchIsReadAfterwards(void) {
    int latest[MOST_THREADS] = {0};
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        latest[omp_get_thread_num()] = 3 * i;
        a[i] = latest[omp_get_thread_num()] + 1;
    }
    SHOW(a);
    SHOW(latest);
}

static void heapScratchIsReadAfterwards(void) {
    int* pool = calloc(MOST_THREADS * 4, sizeof *pool);
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        int* mine = pool + 4 * omp_get_thread_num();
        for (int k = 0; k < 4; k++)
            mine[k] = i + k;
        a[i] = mine[i % 4];
    }
    SHOW(a);
    SHOW_MANY(pool, MOST_THREADS * 4);
    free(pool);
}

static void seedsInAnArray(void) {
    unsigned seeds[MOST_THREADS] = {1, 2, 3, 4};
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        unsigned* seed = &seeds[omp_get_thread_num()];
        a[i] = (*seed = *seed * 69069 + 1) >> 8;
    }
    SHOW(a);
    SHOW(seeds);
}

static void listOfEachThread(void) {
    static int lists[MOST_THREADS][N];
    int lengths[MOST_THREADS] = {0};
#pragma omp parallel
    {
        int me = omp_get_thread_num();
#pragma omp for
        for (int i = 0; i < N; i++)
            if (i % 3)
                lists[me][lengths[me]++] = i;
    }
    SHOW(lists);
}

static void extremeOfEachThread(void) {
    int best[MOST_THREADS] = {0}, where[MOST_THREADS] = {0};
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        int me = omp_get_thread_num(), value = i * 7 % 10;
        if (value > best[me]) {
            best[me] = value;
            where[me] = i;
        }
    }
    SHOW(best);
    SHOW(where);
}

static void scratchThatIsClearedAfterUse(void) {
#pragma omp parallel
    {
        int* counts = calloc(4, sizeof *counts);
#pragma omp for
        for (int i = 0; i < N; i++) {
            counts[i % 4] += i;
            a[i] = counts[0] + counts[1] + counts[2] + counts[3];
            counts[i % 4] = 0;
        }
        free(counts);
    }
    SHOW(a);
}

static void bufferFilledByEachThread(void) {
#pragma omp parallel
    {
        int* table = malloc(4 * sizeof *table);
        for (int k = 0; k < 4; k++)
            table[k] = k + 10 * omp_get_thread_num();
#pragma omp for
        for (int i = 0; i < N; i++)
            a[i] = table[i % 4];
        free(table);
    }
    SHOW(a);
}

static void pointerToAnotherPrivateVariable(void) {
#pragma omp parallel
    {
        int mine = omp_get_thread_num(), *pointer = &mine;
#pragma omp for
        for (int i = 0; i < N; i++)
            a[i] = *pointer + i;
    }
    SHOW(a);
}

static void addTo(long* sum) {
#pragma omp for
    for (int i = 0; i < N; i++)
        *sum += i;
}

static void fillFrom(int* scratch) {
#pragma omp for
    for (int i = 0; i < N; i++) {
        for (int k = 0; k < 3; k++)
            scratch[k] = i * k;
        a[i] = scratch[i % 3];
    }
}

static void orphanGivenEachThreadsMemory(void) {
    long sums[MOST_THREADS] = {0};
#pragma omp parallel
    {
        long mine = 0;
        int scratch[3];
        addTo(&mine);
        addTo(&sums[omp_get_thread_num()]);
        sums[omp_get_thread_num()] *= mine;
        fillFrom(scratch);
    }
    SHOW(sums);
    SHOW(a);
}

static void partialSumsSquared(void) {
    long squares = 0;
    int busy = 0;
#pragma omp parallel
    {
        long mine = 0;
        int iterations = 0;
#pragma omp for
        for (int i = 0; i < N; i++)
            mine += i;
#pragma omp for
        for (int i = 0; i < N; i++)
            iterations++;
#pragma omp critical
        {
            squares += mine * mine;
            if (iterations > 0)
                busy++;
        }
    }
    SHOW_INT(squares);
    SHOW_INT(busy);
}

static void mergedByAnotherOperator(void) {
    long most = 0, sumOfLargest = 0;
#pragma omp parallel
    {
        long count = 0, largest = 0;
#pragma omp for
        for (int i = 0; i < N; i++)
            count += 2;
#pragma omp for
        for (int i = 0; i < N; i++)
            largest = i > largest ? i : largest;
#pragma omp critical
        if (count > most)
            most = count;
#pragma omp atomic
        sumOfLargest += largest;
    }
    SHOW_INT(most);
    SHOW_INT(sumOfLargest);
}

static void onlyTheMasterMerges(void) {
    long total = 0;
#pragma omp parallel
    {
        long mine = 0;
#pragma omp for
        for (int i = 0; i < N; i++)
            mine += i;
#pragma omp master
        total += mine;
    }
    SHOW_INT(total);
}

static void partialSumUsedByTheNextLoop(void) {
    long total = 0;
#pragma omp parallel
    {
        long mine = 0;
        for (int round = 0; round < 2; round++) {
#pragma omp for
            for (int i = 0; i < N; i++)
                a[i] = mine;
#pragma omp for
            for (int i = 0; i < N; i++)
                mine += i;
        }
#pragma omp atomic
        total += mine;
    }
    SHOW(a);
    SHOW_INT(total);
}

int main(void) {
    eachThreadsSumIsPrinted();
    scratchIsReadAfterwards();
    heapScratchIsReadAfterwards();
    seedsInAnArray();
    listOfEachThread();
    extremeOfEachThread();
    scratchThatIsClearedAfterUse();
    bufferFilledByEachThread();
    pointerToAnotherPrivateVariable();
    orphanGivenEachThreadsMemory();
    partialSumsSquared();
    mergedByAnotherOperator();
    onlyTheMasterMerges();
    partialSumUsedByTheNextLoop();
    return 0;
}
