// What only the host can do stays there, with a reason that names it.
// PLAIN-SOURCES: inputs/unseen.c
#include "../../support/show.h"

#include <errno.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>

enum { N = 40 };
static int a[N];

int unseen(int x);

static void longDouble(void) {
#pragma omp parallel for // STAYS: long double
    for (int i = 0; i < N; i++)
        a[i] = (1.0L + i * 1e-18L) > 1.0L + 1e-17L;
    SHOW(a);
}

static int jitter(void) {
    return rand() < 0;
}

static void randomNumbers(void) {
#pragma omp parallel for // STAYS: rand
    for (int i = 0; i < N; i++)
        a[i] = i + jitter();
    SHOW(a);
    SHOW_INT(rand());
}

static void calleeThatAiraNeverSaw(void) {
#pragma omp parallel for // STAYS: unseen
    for (int i = 0; i < N; i++)
        a[i] = unseen(i);
    SHOW(a);
}

static void printsEveryIteration(void) {
#pragma omp parallel for // STAYS: puts
    for (int i = 0; i < 6; i++)
        puts("the same line");
}

static void readsTheClock(void) {
#pragma omp parallel for // STAYS: omp_get_wtime
    for (int i = 0; i < N; i++)
        a[i] = omp_get_wtime() > 0;
    SHOW(a);
}

static void readsErrno(void) {
#pragma omp parallel for // STAYS: errno
    for (int i = 0; i < N; i++) {
        errno = 0;
        a[i] = log(i - 10.5) > 1;
        a[i] += errno;
    }
    SHOW(a);
}

static void errnoSurvivesALaunch(void) {
    errno = EXDEV;
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++)
        a[i] = i;
    SHOW_INT(errno);
}

static void inlineAssembly(void) {
#pragma omp parallel for // STAYS: as(m|sembly)
    for (int i = 0; i < N; i++) {
        int value = i;
        __asm__("addl $3, %0" : "+r"(value));
        a[i] = value;
    }
    SHOW(a);
}

int main(void) {
    longDouble();
    randomNumbers();
    calleeThatAiraNeverSaw();
    printsEveryIteration();
    readsTheClock();
    readsErrno();
    errnoSurvivesALaunch();
    inlineAssembly();
    return 0;
}
