// Private variables that carry a value from one iteration to the next, so that the split among threads shows.
#include "../../support/show.h"

#include <omp.h>

enum { N = 100 };
static int a[N];

static void firstprivateCounter(void) {
    int next = 10;
#pragma omp parallel for firstprivate(next) schedule(static) // STAYS: next
    for (int i = 0; i < N; i++)
        a[i] = next++;
    SHOW(a);
}

static void setOnlySometimes(void) {
    int latest = -1;
#pragma omp parallel for firstprivate(latest) schedule(static) // STAYS: latest
    for (int i = 0; i < N; i++) {
        if (i % 7 == 0)
            latest = i;
        a[i] = latest;
    }
    SHOW(a);
}

static void seedOfEachThread(void) {
#pragma omp parallel
    {
        unsigned seed = 1 + omp_get_thread_num();
#pragma omp for schedule(static) // STAYS
        for (int i = 0; i < N; i++)
            a[i] = (seed = seed * 1103515245 + 12345) >> 16;
    }
    SHOW(a);
}

static void arrayThatRemembers(void) {
    int window[2] = {0, 1};
#pragma omp parallel for firstprivate(window) schedule(static) // STAYS
    for (int i = 0; i < N; i++) {
        window[i % 2] = i;
        a[i] = window[0] + window[1];
    }
    SHOW(a);
}

static void advance(int* cursor) {
    *cursor += 3;
}

static void changedThroughAPointer(void) {
    int cursor = 0;
#pragma omp parallel for firstprivate(cursor) schedule(static) // STAYS
    for (int i = 0; i < N; i++) {
        advance(&cursor);
        a[i] = cursor;
    }
    SHOW(a);
}

static void readAfterTheLoop(void) {
    int ends[4] = {0};
#pragma omp parallel num_threads(4)
    {
        int last = -1;
#pragma omp for schedule(static)
        for (int i = 0; i < N; i++)
            last = i;
        ends[omp_get_thread_num()] = last;
    }
    SHOW(ends);
}

static void lastprivateSetOnlySometimes(void) {
    int latest = -1;
#pragma omp parallel for lastprivate(conditional : latest)
    for (int i = 0; i < N; i++)
        if (i % 30 == 5)
            latest = i;
    SHOW_INT(latest);
}

int main(void) {
    firstprivateCounter();
    setOnlySometimes();
    seedOfEachThread();
    arrayThatRemembers();
    changedThroughAPointer();
    readAfterTheLoop();
    lastprivateSetOnlySometimes();
    return 0;
}
