// Every built-in operator, with initial values that count.
// TOLERANCE: 1e-12
#include "../../support/show.h"

#include <complex.h>
#include <stdbool.h>

enum { N = 500 };
static int values[N];

static void fill(void) {
    for (int i = 0; i < N; i++)
        values[i] = (i * 7919) % 1009 + 1;
}

static void arithmetic(void) {
    long sum = 1000, difference = -7;
    unsigned long product = 3;
    double real = 0.5, scaled = 2;
    // OFFLOADS
#pragma omp parallel for reduction(+ : sum, real) reduction(- : difference) reduction(* : product, scaled)
    for (int i = 0; i < N; i++) {
        sum += values[i];
        difference -= values[i];
        product *= values[i] | 1;
        real = real + 1.0 / values[i];
        scaled *= 1 + values[i] * 1e-6;
    }
    SHOW_INT(sum);
    SHOW_INT(difference);
    SHOW_INT(product);
    SHOW_REAL(real);
    SHOW_REAL(scaled);
}

static void bits(void) {
    unsigned all = 0xF0FFFFFF, any = 0x10000000, parity = 0x55;
#pragma omp parallel for reduction(& : all) reduction(| : any) reduction(^ : parity) // OFFLOADS
    for (int i = 0; i < N; i++) {
        all &= ~(unsigned)(values[i] & 0x1F0);
        any |= values[i] << 4;
        parity ^= values[i];
    }
    SHOW_INT(all);
    SHOW_INT(any);
    SHOW_INT(parity);
}

static void logical(int all, int any, int threshold) {
#pragma omp parallel for reduction(&& : all) reduction(|| : any) // OFFLOADS
    for (int i = 0; i < N; i++) {
        all = all && values[i] < threshold;
        any = any || values[i] >= threshold;
    }
    SHOW_INT(all);
    SHOW_INT(any);
}

static void logicalFromEveryStart(void) {
    logical(1, 0, 2000);
    logical(1, 0, 1000);
    logical(0, 1, 2000);
    logical(6, 4, 2000);
}

static void extremes(void) {
    int largest = -5000, smallest = 5000, unbeaten = 7;
    float largestReal = -1e30f;
    double smallestReal = 1e300;
    unsigned long largestUnsigned = 0;
    // OFFLOADS
#pragma omp parallel for reduction(max : largest, largestReal, unbeaten, largestUnsigned)                              \
    reduction(min : smallest, smallestReal)
    for (int i = 0; i < N; i++) {
        if (-values[i] > largest)
            largest = -values[i];
        if (-values[i] > unbeaten)
            unbeaten = -values[i];
        if (-values[i] > largestReal)
            largestReal = -values[i];
        if (-(unsigned long)values[i] > largestUnsigned)
            largestUnsigned = -(unsigned long)values[i];
        smallest = values[i] < smallest ? values[i] : smallest;
        smallestReal = values[i] < smallestReal ? values[i] : smallestReal;
    }
    SHOW_INT(largest);
    SHOW_INT(smallest);
    SHOW_INT(unbeaten);
    SHOW_INT(largestUnsigned);
    SHOW_REAL(largestReal);
    SHOW_REAL(smallestReal);
}

static void smallTypes(void) {
    unsigned char wraps = 200;
    signed char lowest = 0;
    short total = -300;
    bool found = false, every = true;
    // OFFLOADS
#pragma omp parallel for reduction(+ : wraps, total) reduction(min : lowest) reduction(|| : found) reduction(& : every)
    for (int i = 0; i < N; i++) {
        wraps += values[i];
        total += values[i] % 50;
        if ((signed char)values[i] < lowest)
            lowest = (signed char)values[i];
        found = found || values[i] == values[77];
        every &= values[i] > 0;
    }
    SHOW_INT(wraps);
    SHOW_INT(lowest);
    SHOW_INT(total);
    SHOW_INT(found);
    SHOW_INT(every);
}

static void complexSum(void) {
    double complex sum = 1 + 2 * I;
#pragma omp parallel for reduction(+ : sum) // OFFLOADS
    for (int i = 0; i < N; i++)
        sum += values[i] + i * I;
    SHOW_REAL(creal(sum));
    SHOW_REAL(cimag(sum));
}

static long globalSum = 12;

static void intoAGlobal(int count) {
    int largest = -3;
#pragma omp parallel for reduction(+ : globalSum) reduction(max : largest)
    for (int i = 0; i < count; i++) {
        globalSum += values[i];
        largest = values[i] > largest ? values[i] : largest;
    }
    SHOW_INT(globalSum);
    SHOW_INT(largest);
}

static void fewIterations(void) {
    intoAGlobal(0);
    intoAGlobal(1);
    intoAGlobal(33);
}

// Each thread's copy ends as what its last iteration left, so the result depends on the team.
static void variableUsedAsScratch(void) {
    int sum = 0;
#pragma omp parallel for reduction(+ : sum) schedule(static)
    for (int i = 0; i < N; i++) {
        sum = 0;
        for (int k = 0; k < 3; k++)
            sum += i + k;
        values[i] = sum;
    }
    SHOW(values);
    SHOW_INT(sum);
}

static void partialSumIsRead(void) {
    int count = 0;
#pragma omp parallel for reduction(+ : count) schedule(static)
    for (int i = 0; i < N; i++)
        values[i] = ++count;
    SHOW(values);
    SHOW_INT(count);
}

int main(void) {
    fill();
    arithmetic();
    bits();
    logicalFromEveryStart();
    extremes();
    smallTypes();
    complexSum();
    fewIterations();
    variableUsedAsScratch();
    partialSumIsRead();
    return 0;
}
