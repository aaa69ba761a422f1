// Where C leaves the result open, programs have only ever seen what x86 does.
#include "../../support/show.h"

#include <math.h>

enum { N = 40 };
static double reals[N];
static long a[N];
static int counts[N];

static void fill(void) {
    for (int i = 0; i < N; i++) {
        reals[i] = i == 3 ? NAN : (i - 20) * 1.5e8 + 0.5;
        counts[i] = 2 * i;
    }
}

static void outOfRangeToInteger(void) {
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        a[i] = (int)reals[i];
    SHOW(a);
}

static void negativeToUnsigned(void) {
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        a[i] = i == 3 ? 0 : (unsigned)reals[i] + (unsigned char)(reals[i] / 1e7);
    SHOW(a);
}

static void outOfRangeToUnsignedLong(void) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++)
        a[i] =
            (unsigned long)reals[i] + 3 * (unsigned long)(reals[i] * 1e10) + 5 * (unsigned long)(float)(reals[i] * 5e9);
    SHOW(a);
}

static void trailingZerosOfZero(void) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++)
        a[i] = __builtin_ctz(counts[i]);
    SHOW(a);
}

static void shiftsPastTheWidth(void) {
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        a[i] = (0x12345u << counts[i]) + (0x123456789UL >> counts[i]);
    SHOW(a);
}

static void signOfNan(void) {
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        reals[i] = sqrt(counts[i] - 10.0);
    printf("%f %f\n", reals[0], reals[7]);
}

// x86 allows what a GPU traps on.
static void misalignedCast(void) {
    static char bytes[8 * N + 8];
    int* words = (int*)(bytes + 1);
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        words[2 * i] = i * 65537;
    SHOW(bytes);
}

int main(void) {
    fill();
    outOfRangeToInteger();
    negativeToUnsigned();
    outOfRangeToUnsignedLong();
    trailingZerosOfZero();
    shiftsPastTheWidth();
    signOfNan();
    misalignedCast();
    return 0;
}
