// Code that GCC and Clang read differently means what the host compiler says.
#include "../../support/show.h"

enum { N = 20 };
static int a[N];

#ifdef __clang__
typedef short Cell;
static int pick(int x) {
    return x + 1;
}
#else
typedef long Cell;
static int pick(int x) {
    return x + 2;
}
#endif

static void whichCompiler(void) {
    static Cell cells[N];
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        cells[i] = pick(i);
    SHOW(cells);
}

static void whichVersion(void) {
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
#if __GNUC__ >= 5
        a[i] = __GNUC__ + _OPENMP;
#else
        a[i] = -1;
#endif
    }
    SHOW(a);
}

static int next(int* state) {
    return ++*state;
}

static int combine(int first, int second) {
    return 10 * first + second;
}

// The order is unspecified, but the program has only ever seen the host compiler's.
static void orderOfArguments(void) {
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        int state = i;
        a[i] = combine(next(&state), next(&state));
    }
    SHOW(a);
}

int main(void) {
    whichCompiler();
    whichVersion();
    orderOfArguments();
    return 0;
}
