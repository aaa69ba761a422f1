// Reductions over arrays and array sections, and those that the user declares.
#include "../../support/show.h"

#include <limits.h>
#include <stdlib.h>

enum { N = 400 };

static int valueAt(int i) {
    return (i * 7919) % 1009;
}

static void wholeArray(void) {
    int histogram[10] = {5, 4, 3};
#pragma omp parallel for reduction(+ : histogram) // OFFLOADS
    for (int i = 0; i < N; i++)
        histogram[valueAt(i) % 10]++;
    SHOW(histogram);
}

static void section(void) {
    long largest[12] = {1, 2, 3, 5000, -5, -6, 7, 8, 9};
#pragma omp parallel for reduction(max : largest[2 : 6]) // OFFLOADS
    for (int i = 0; i < N; i++)
        if (valueAt(i) > largest[2 + i % 6])
            largest[2 + i % 6] = valueAt(i);
    SHOW(largest);
}

static void countInto(double* bins, int count) {
#pragma omp parallel for reduction(+ : bins[ : count]) // OFFLOADS
    for (int i = 0; i < N; i++)
        bins[valueAt(i) % count] += 0.5;
}

static void sectionOfAPointer(void) {
    double* bins = calloc(40, sizeof *bins);
    countInto(bins, 37);
    countInto(bins + 30, 5);
    SHOW_MANY(bins, 40);
    free(bins);
}

typedef struct {
    int value, index;
} Best;

static Best better(Best a, Best b) {
    return a.value < b.value || (a.value == b.value && a.index < b.index) ? a : b;
}

#pragma omp declare reduction(best:Best : omp_out = better(omp_out, omp_in)) initializer(omp_priv = {INT_MAX, -1})
#pragma omp declare reduction(either:unsigned : omp_out |= omp_in)

static void declared(void) {
    Best best = {900, -1};
    unsigned seen = 1u << 31;
#pragma omp parallel for reduction(best : best) reduction(either : seen) // OFFLOADS
    for (int i = 1; i < N; i++) {
        best = better(best, (Best){valueAt(i), i});
        seen |= 1u << valueAt(i) % 20;
    }
    SHOW(best);
    SHOW_INT(seen);
}

int main(void) {
    wholeArray();
    section();
    sectionOfAPointer();
    declared();
    return 0;
}
