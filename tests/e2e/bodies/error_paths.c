// printf, assert and exit on paths that are seldom taken.
// When one is, its effect happens once, as do the writes of the loop.
// STATUS: 7
#include "../../support/show.h"

#include <assert.h>
#include <stdlib.h>

enum { N = 80 };
static int a[N];

static int checkedHalf(int value) {
    if (value < 0) {
        fprintf(stderr, "negative: %d\n", value);
        exit(7);
    }
    return value / 2;
}

static void neverTaken(void) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
        assert(a[i] == 0);
        a[i] = checkedHalf(4 * i);
        if (a[i] > 1000)
            printf("too large at %d\n", i);
        if (a[i] == -1)
            abort();
    }
    SHOW(a);
}

static void warnAbout(int value) {
    int sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < N; i++) {
        if (a[i] == value)
            printf("found %d at %d\n", value, i);
        sum += a[i] += 2;
    }
    SHOW(a);
    SHOW_INT(sum);
}

static void takenOnce(void) {
    warnAbout(-1);
    warnAbout(50);
    warnAbout(-1);
}

static void endsTheProgram(void) {
    a[33] = -4;
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        a[i] = checkedHalf(a[i]);
    puts("not reached");
}

int main(void) {
    neverTaken();
    takenOnce();
    endsTheProgram();
    return 0;
}
