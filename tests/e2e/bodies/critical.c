// `critical` where it stands for a reduction.
#include "../../support/show.h"

enum { N = 500 };

// Takes no value twice.
static int valueAt(int i) {
    return (i * 7919 + 13) % 1009;
}

static void sum(void) {
    long total = 3;
    int bins[6] = {0};
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
        int value = valueAt(i);
#pragma omp critical
        total += value;
#pragma omp critical(bins)
        {
            bins[value % 6]++;
        }
    }
    SHOW_INT(total);
    SHOW(bins);
}

static void extremeWithItsIndex(void) {
    double smallest = 1e9;
    int where = -1, largest = -1, whereLargest = -1;
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
        double value = valueAt(i);
#pragma omp critical
        if (value < smallest) {
            smallest = value;
            where = i;
        }
    }
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
        int value = valueAt(i);
        if (value > largest) {
#pragma omp critical
            if (value > largest) {
                largest = value;
                whereLargest = i;
            }
        }
    }
    printf("%g at %d, %d at %d\n", smallest, where, largest, whereLargest);
}

static void mergeOfPartialSums(void) {
    long total = 100;
    int histogram[10] = {1};
#pragma omp parallel
    {
        long mine = 0;
        int myHistogram[10] = {0};
#pragma omp for nowait // OFFLOADS
        for (int i = 0; i < N; i++) {
            mine += valueAt(i);
            myHistogram[valueAt(i) % 10]++;
        }
#pragma omp critical
        {
            total += mine;
            for (int k = 0; k < 10; k++)
                histogram[k] += myHistogram[k];
        }
    }
    SHOW_INT(total);
    SHOW(histogram);
}

static void mergeOfPartialExtremes(void) {
    int best = -1, where = -1;
#pragma omp parallel
    {
        int myBest = -1, myWhere = -1;
#pragma omp for // OFFLOADS
        for (int i = 0; i < N; i++)
            if (valueAt(i) > myBest) {
                myBest = valueAt(i);
                myWhere = i;
            }
#pragma omp critical
        if (myBest > best) {
            best = myBest;
            where = myWhere;
        }
    }
    printf("%d at %d\n", best, where);
}

static void mergeByAtomic(void) {
    double total = 0.5;
#pragma omp parallel
    {
        double mine = 1;
#pragma omp for // OFFLOADS
        for (int i = 0; i < N; i++)
            mine += valueAt(i);
#pragma omp atomic
        total += mine;
    }
    SHOW_REAL(total);
}

// Not a reduction: two variables must change together.
static void appendToAList(void) {
    static int list[N];
    int length = 0;
    long check = 0;
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        if (valueAt(i) % 3 == 0) {
#pragma omp critical
            list[length++] = i;
        }
    for (int k = 0; k < length; k++)
        check += list[k] * list[k];
    SHOW_INT(length);
    SHOW_INT(check);
}

int main(void) {
    sum();
    extremeWithItsIndex();
    mergeOfPartialSums();
    mergeOfPartialExtremes();
    mergeByAtomic();
    appendToAList();
    return 0;
}
