// Functions called from a kernel, in this file and in others, whose static names clash.
// SOURCES: inputs/first_helper.c inputs/second_helper.c
#include "../../support/show.h"

enum { N = 40 };
static int a[N];

int firstStep(int x);
int secondStep(int x);
void firstLoop(int* values, int count);
void secondLoop(int* values, int count);
extern int firstBias;

static int twist(int x) {
    return x ^ 0x55;
}

__attribute__((noinline)) static void store(int* to, int value) {
    *to = twist(value);
}

static void divide(int n, int by, int* quotient, int* remainder) {
    *quotient = n / by;
    *remainder = n % by;
}

static void inThisFile(void) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
        int quotient, remainder;
        divide(i * 13, 7, &quotient, &remainder);
        store(&a[i], 100 * quotient + remainder);
    }
    SHOW(a);
}

static void inOtherFiles(void) {
    firstBias = 9;
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++)
        a[i] = twist(firstStep(i)) + secondStep(i);
    SHOW(a);
}

static void regionsInOtherFiles(void) {
    firstLoop(a, N);
    secondLoop(a, N);
    SHOW(a);
}

__attribute__((weak)) int replaceable(int x) {
    return -x;
}

static void strongDefinitionWins(void) {
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        a[i] = replaceable(i);
    SHOW(a);
}

int main(void) {
    inThisFile();
    inOtherFiles();
    regionsInOtherFiles();
    strongDefinitionWins();
    return 0;
}
