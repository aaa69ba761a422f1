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

typedef struct {
    long sum;
    short count;
} Tally;

// clang-format off
#pragma omp declare reduction(biased:long : omp_out += omp_in) initializer(omp_priv = 7)
#pragma omp declare reduction(copied:Tally : omp_out.sum += omp_in.sum, omp_out.count += omp_in.count) initializer(omp_priv = omp_orig)
#pragma omp declare reduction(max:Best : omp_out = omp_in.value > omp_out.value ? omp_in : omp_out)
// clang-format on

// Unless its private copies start at a neutral value, a reduction counts them.
static void initialValues(void) {
    long biased = 0;
    Tally zero = {0, 0}, some = {100, 1};
#pragma omp parallel for reduction(biased : biased) // STAYS: neutral
    for (int i = 0; i < N; i++)
        biased += valueAt(i);
#pragma omp parallel for reduction(copied : zero) // OFFLOADS
    for (int i = 0; i < N; i++)
        zero.sum += valueAt(i), zero.count++;
#pragma omp parallel for reduction(copied : some) // STAYS
    for (int i = 0; i < N; i++)
        some.sum += valueAt(i), some.count++;
    printf("%ld %ld %d %ld %d\n", biased, zero.sum, zero.count, some.sum, some.count);

    Best negative = {-5000, -1};
#pragma omp parallel for reduction(max : negative) // OFFLOADS
    for (int i = 0; i < N; i++)
        negative = -1 - i > negative.value ? (Best){-1 - i, i} : negative;
    SHOW(negative);
}

typedef struct {
    int bins[4];
} Bins;

static void addBins(Bins* into, const Bins* from) {
    for (int bin = 0; bin < 4; bin++)
        into->bins[bin] += from->bins[bin];
}

#pragma omp declare reduction(binned:Bins : addBins(&omp_out, &omp_in))
#pragma omp declare reduction(added:long : omp_out += omp_in)

static void reachedIndirectly(void) {
    Bins each = {{1, 2, 3, 4}}, one = each;
    long odd = 1, even = 2, largest = 0;
#pragma omp parallel for reduction(binned : each) // OFFLOADS
    for (int i = 0; i < N; i++)
        for (int bin = 0; bin < 4; bin++)
            each.bins[bin] += valueAt(i) * bin;
#pragma omp parallel for reduction(binned : one) // STAYS: subscript
    for (int i = 0; i < N; i++)
        one.bins[valueAt(i) & 3]++;
#pragma omp parallel for reduction(+ : odd, even) // STAYS: pointer
    for (int i = 0; i < N; i++)
        *(valueAt(i) & 1 ? &odd : &even) += i;
#pragma omp parallel for reduction(added : largest) // STAYS: accumulate
    for (int i = 0; i < N; i++)
        largest = valueAt(i) > largest ? valueAt(i) : largest;
    printf("%d %d %ld %ld %ld\n", each.bins[3], one.bins[2], odd, even, largest);
}

int main(void) {
    wholeArray();
    section();
    sectionOfAPointer();
    declared();
    initialValues();
    reachedIndirectly();
    return 0;
}
