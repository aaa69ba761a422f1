// C that is not C++, and control flow of every kind.
// FLAGS: -std=gnu11
#include "../../support/show.h"

#include <complex.h>
#include <stdlib.h>
#include <string.h>

enum { N = 96 };
static int a[N];

static void addScaled(int count, double* restrict to, const double* restrict from) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < count; i++)
        to[i] += 0.5 * from[i];
}

static void restrictPointers(void) {
    double to[N] = {0}, from[N];
    for (int i = 0; i < N; i++)
        from[i] = i;
    addScaled(N, to, from);
    SHOW(to);
}

static void transpose(int rows, int columns, int to[columns][rows], int from[rows][columns]) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            to[j][i] = from[i][j] + (int)sizeof from[0];
}

static void variableLengthArrays(void) {
    int rows = 5 + a[0], columns = 9 + a[0];
    int from[rows][columns];
    int(*to)[rows] = malloc(sizeof(int[columns][rows]));
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            from[i][j] = 10 * i + j;
    transpose(rows, columns, to, from);
    SHOW_MANY(to, columns);
    free(to);
}

static void complexNumbers(void) {
    static double _Complex z[N];
    static float _Complex w[N];
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
        z[i] = (i + 2.0 * I) * conj(3 - i * I) + 1;
        w[i] = z[i] / (2.0 * I) + cimag(z[i]);
    }
    SHOW(z);
    SHOW(w);
}

#define KIND(x) _Generic((x), int: 1, float: 2, double: 3, default: 4)

static void genericAndVoidPointers(void) {
    void* untyped = a;
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
        int* class = untyped;
        int new = KIND(i) + 10 * KIND(i * 1.0f) + 100 * KIND('c') + sizeof 'c';
        class[i] = new + ({
                       __typeof__(i) twice = 2 * i;
                       twice;
                   });
    }
    SHOW(a);
}

static void jumps(void) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
        int n = i + 1, steps = 0;
        if (i % 10 == 9)
            continue;
    again:
        if (n == 1)
            goto done;
        switch (n % 4) {
        case 0:
            n /= 2; // falls through
        case 2:
            n /= 2;
            break;
        default:
            n = 3 * n + 1;
        }
        steps++;
        goto again;
    done:
        do
            steps += 1000;
        while (steps < 2500);
        a[i] = steps;
    }
    SHOW(a);
}

static void localArraysAndLiterals(void) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
        int digits[8] = {[2] = 5}, copy[8];
        const char* text = i % 2 ? "odd one" : "an even";
        for (int k = 0, n = i * 977; n; k++, n /= 10)
            digits[k] += n % 10;
        memcpy(copy, digits, sizeof copy);
        memset(digits, 0, (i % 8) * sizeof(int));
        a[i] = copy[i % 5] + digits[3] + text[i % 7] + ((int[]){7, 8, 9})[i % 3];
    }
    SHOW(a);
}

static void integerArithmetic(void) {
    static long results[N];
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
        int n = i - 50;
        char plain = (char)(n * 5);
        results[i] = n / 7 + n % 7 + (n >> 2) + plain + abs(n) + __builtin_popcount(i) + __builtin_clzl(i + 1) +
                     (long)(((__int128)n << 70) >> 68) + (unsigned)n / 3u + (int)(n * 0.37);
    }
    SHOW(results);
}

int main(void) {
    restrictPointers();
    variableLengthArrays();
    complexNumbers();
    genericAndVoidPointers();
    jumps();
    localArraysAndLiterals();
    integerArithmetic();
    return 0;
}
