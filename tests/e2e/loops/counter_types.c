// Counters that are narrow, unsigned, wide or pointers, near the ends of their ranges.
#include "../../support/show.h"

#include <limits.h>
#include <stddef.h>

static long a[256];

static void narrow(void) {
#pragma omp parallel for // OFFLOADS
    for (signed char c = -100; c < 20; c += 3)
        a[c + 100] = c;
#pragma omp parallel for // OFFLOADS
    for (unsigned char c = 250; c > 4; c -= 5)
        a[c] += c;
#pragma omp parallel for // OFFLOADS
    for (short s = -30000; s < 2000; s += 250)
        a[(s + 30000) / 250] += s;
    SHOW(a);
}

static void withoutSign(void) {
#pragma omp parallel for // OFFLOADS
    for (unsigned u = UINT_MAX - 200; u < UINT_MAX; u++)
        a[UINT_MAX - u] = u;
#pragma omp parallel for // OFFLOADS
    for (size_t i = 255; i > 0; i--)
        a[i] += i;
#pragma omp parallel for // OFFLOADS
    for (unsigned long long i = ULLONG_MAX - 1; i > ULLONG_MAX - 100; i -= 2)
        a[ULLONG_MAX - i] ^= i >> 3;
    SHOW(a);
}

static void wide(void) {
#pragma omp parallel for // OFFLOADS
    for (long i = -(1L << 40); i < 1L << 40; i += 1L << 34)
        a[(i >> 34) + 64] = i;
#pragma omp parallel for // OFFLOADS
    for (int i = INT_MAX - 200; i < INT_MAX; i++)
        a[INT_MAX - i] += i;
#pragma omp parallel for // OFFLOADS
    for (int i = INT_MIN; i < INT_MIN + 200; i++)
        a[i - INT_MIN] += i;
    SHOW(a);
}

static void pointers(void) {
#pragma omp parallel for // OFFLOADS
    for (long* p = a; p < a + 256; p++)
        *p = p - a;
#pragma omp parallel for // OFFLOADS
    for (long* p = a + 255; p > a; p -= 2)
        *p += p[-1];
#pragma omp parallel for // OFFLOADS
    for (long* p = a + 3; p != a + 90; ++p)
        *p *= 5;
    SHOW(a);
}

int main(void) {
    narrow();
    withoutSign();
    wide();
    pointers();
    return 0;
}
