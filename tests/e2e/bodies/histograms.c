// Additions that a block tallies by itself must all reach the array, whichever of them share a place in the tallies.
#include "../../support/show.h"

#include <stdlib.h>

enum { N = 300007 };

static unsigned keyOf(int i, unsigned bins) {
    return (i * 2654435761U >> 9) % bins;
}

static void counts(unsigned bins) {
    int* narrow = calloc(bins, sizeof *narrow);
    long* wide = calloc(bins, sizeof *wide);
    long total = 0;
#pragma omp parallel for reduction(+ : total) // OFFLOADS
    for (int i = 0; i < N; i++) {
#pragma omp atomic
        narrow[keyOf(i, bins)]++;
#pragma omp atomic
        wide[keyOf(i + 1, bins)] += i * 100000L;
        total += i;
    }
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
#pragma omp atomic
        wide[keyOf(i, bins)] += -i * 100000L;
    }
    SHOW_MANY(narrow, bins);
    SHOW_MANY(wide, bins);
    SHOW_INT(total);
}

static void weights(unsigned bins) {
    float* single = calloc(bins, sizeof *single);
    double* precise = calloc(bins, sizeof *precise);
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
#pragma omp atomic
        single[keyOf(i, bins)] += (float)(i % 4);
    }
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
#pragma omp atomic
        precise[keyOf(i, bins)] += i * 0.5;
    }
    SHOW_MANY(single, bins);
    SHOW_MANY(precise, bins);
}

static void readsItsOwnAdditions(void) {
    int* bins = calloc(64, sizeof *bins);
    int empty = 0;
#pragma omp parallel for reduction(+ : empty) // OFFLOADS
    for (int i = 0; i < N; i++) {
        int seen;
#pragma omp atomic
        bins[keyOf(i, 64)]++;
#pragma omp atomic read
        seen = bins[keyOf(i, 64)];
        empty += seen == 0;
    }
    SHOW_INT(empty);
}

int main(void) {
    for (unsigned bins = 1; bins < 100000; bins *= 18) {
        counts(bins);
        weights(bins);
    }
    readsItsOwnAdditions();
    return 0;
}
