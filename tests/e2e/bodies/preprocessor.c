// Regions that the preprocessor has a hand in.
// SOURCES: inputs/region_in_header.h
// FLAGS: -DSCALE=3 -Wall -Wextra -Werror
#include "../../support/show.h"
#include "inputs/region_in_header.h"

enum { N = 30 };
static int a[N];

#define PARALLEL_FOR _Pragma("omp parallel for")
#define PRAGMA(text) _Pragma(#text)
#define SUM_OVER(i, count, sum) PRAGMA(omp parallel for reduction(+ : sum)) for (int i = 0; i < (count); i++)
#define FILL(array, value)                                                                                             \
    do {                                                                                                               \
        PARALLEL_FOR for (int k = 0; k < N; k++)(array)[k] = (value);                                                  \
    } while (0)
#define CLAUSES schedule(static) firstprivate(bias)

static void pragmaInAMacro(void) {
    int sum = 0;
    // OFFLOADS
    PARALLEL_FOR
    for (int i = 0; i < N; i++)
        a[i] = SCALE * i;
    // OFFLOADS
    SUM_OVER(i, N, sum) {
        sum += a[i];
    }
    FILL(a, k + sum); // OFFLOADS
    SHOW(a);
}

static void continuedOverLines(void) {
    int bias = 4, t;
    // clang-format off
    // OFFLOADS
#   pragma omp parallel \
        for CLAUSES /* a comment */ \
        private(t)
    // clang-format on
    for (int i = 0; i < N; i++) {
        t = a[i];
        a[i] = t + bias;
    }
    SHOW(a);
    SHOW_INT(__LINE__);
}

static void whereAmI(void) {
    static char names[N][3];
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
        a[i] = __LINE__ + sizeof __FILE__ + sizeof __func__;
        names[i][0] = __func__[i % 8];
        names[i][1] = __FILE__[i % 8];
    }
    SHOW(a);
    SHOW(names);
    printf("%s:%d\n", __FILE__, __LINE__);
}

static void conditionalsInAndAround(void) {
#ifdef _OPENMP
#pragma omp parallel for // OFFLOADS
#endif
    for (int i = 0; i < N; i++) {
#if SCALE > 2
#define LOCAL 5
        a[i] += LOCAL;
#else
        a[i] = 0;
#endif
    }
    SHOW(a);
}

static void inAHeader(void) {
    negate(a, N);
    SHOW(a);
    puts(headerName());
}

static void asTheBodyOfAnotherStatement(void) {
    for (int round = 0; round < 4; round++)
        if (round % 2)
#pragma omp parallel for // OFFLOADS: 2
            for (int i = 0; i < N; i++)
                a[i] += round;
        else
#pragma omp parallel for // OFFLOADS: 2
            for (int i = 0; i < N; i++)
                a[i] *= 2;
    SHOW(a);
}

int main(void) {
    pragmaInAMacro();
    continuedOverLines();
    whereAmI();
    conditionalsInAndAround();
    inAHeader();
    asTheBodyOfAnotherStatement();
    return 0;
}
