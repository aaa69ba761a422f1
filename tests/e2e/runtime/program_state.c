// errno, floating-point flags and the rounding mode are the program's, whatever libaira does round a launch.
// FLAGS: -D_GNU_SOURCE
// ALSO-WITH: AIRA_DEVICE=auto
#include "../../support/show.h"

#include <errno.h>
#include <fenv.h>
#include <stdio.h>

enum { N = 100 };
static int a[N];

static void launch(void) {
    feclearexcept(FE_ALL_EXCEPT);
    errno = EDOM;
#pragma omp parallel for // PLACES: device cpu cpu device
    for (int i = 0; i < N; i++)
        a[i] += i;
    const int error = errno;
    printf("%d %d %d %d\n", error, fetestexcept(FE_ALL_EXCEPT), fegetround(), fegetexcept());
}

int main(void) {
    // libgomp itself can change errno as it creates threads.
#pragma omp parallel
    __asm__ volatile("");

    launch();
    fesetround(FE_UPWARD);
    launch();
    fesetround(FE_TONEAREST);
    feenableexcept(FE_INEXACT | FE_DIVBYZERO);
    launch();
    fedisableexcept(FE_ALL_EXCEPT);
    launch();
    SHOW(a);
}
