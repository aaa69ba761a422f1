// An array that a kernel fills need not be sent. Each of these leaves some byte alone, at least for some arguments,
// and the emulated device would hand back a NaN pattern there.
// FLAGS: -fno-strict-aliasing
// ALSO-WITH: AIRA_DEVICE_MEMORY=512K

#include "../../support/show.h"

#include <stdlib.h>
#include <string.h>

enum { kSide = 400, kCount = kSide * kSide };

typedef struct {
    char tag;
    int value;
} Padded;

static void rows(int* a, int n, int m, int stride) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            a[i * stride + j] = i + j;
}

static void collapsed(int* a, int n, int m, int stride) {
#pragma omp parallel for collapse(2) // OFFLOADS
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            a[i * stride + j] = i - j;
}

static void stepped(int* a, int n, int m, int stride) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < n * m; i += stride - m + 1)
        a[i] = i;
}

static void innerStep(int* a, int n, int m, int stride) {
    int step = m == stride ? 1 : 2;
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < n; i++)
        for (int j = 0; j < stride; j += step)
            a[i * stride + j] = i;
}

static void triangle(int* a, int n, int m, int stride) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < n; i++)
        for (int j = 0; j < (i < m ? i + 1 : m); j++)
            a[i * stride + j] = j;
}

static void leftEarly(int* a, int n, int m, int stride) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < n; i++)
        for (int j = 0; j < stride; j++) {
            if (i == 7 && j == m - 1)
                break;
            a[i * stride + j] = j;
        }
}

static void skipped(int* a, int n, int m, int stride) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < n * stride; i++) {
        if (i == m * 100)
            continue;
        a[i] = i;
    }
}

static void guarded(int* a, int n, int m, int stride) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < n * stride; i++)
        if ((unsigned char)m > (unsigned char)(stride - 1))
            a[i] = i;
}

static void guardedByWrap(int* a, int n, int m, int stride) {
    unsigned big = 0xffffffffU - kSide + 1;
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < n * stride; i++)
        if (big + m > 1000U)
            a[i] = i;
}

static void emptyInnerLoop(int* a, int n, int m, int stride) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < n * stride; i++)
        for (int k = m; k < stride; k++)
            a[i] = i ^ k;
}

static void backwards(int* a, int n, int m, int stride) {
#pragma omp parallel for // OFFLOADS
    for (int i = n - 1; i >= 0; i--)
        for (int j = m - 1; j >= 0; j--)
            a[i * stride + j] = i;
}

static void oneMember(int* a, int n, int m, int stride) {
    Padded* items = (Padded*)a;
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < n * stride / 2; i++) {
        items[i].tag = (char)m;
        items[i].value = i;
    }
}

static void narrowCounter(int* a, int n, int m, int stride) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            a[i * stride + (unsigned char)j] = i;
}

static void readThroughAlias(int* to, const int* from, int count) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < count; i++)
        to[i] = from[i] + 1;
}

static void aliased(int* a, int n, int m, int stride) {
    readThroughAlias(a, a, n * (m < stride ? m : stride));
}

int main(void) {
    void (*const cases[])(int*, int, int, int) = {rows,      collapsed, stepped,       innerStep,     triangle,
                                                  leftEarly, skipped,   guarded,       guardedByWrap, emptyInnerLoop,
                                                  backwards, oneMember, narrowCounter, aliased};
    const int widths[] = {kSide, kSide - 1, 1};
    for (size_t test = 0; test < sizeof cases / sizeof *cases; test++)
        for (size_t width = 0; width < sizeof widths / sizeof *widths; width++) {
            int* a = malloc(kCount * sizeof *a);
            memset(a, (int)(1 + test + width), kCount * sizeof *a);
            cases[test](a, kSide, widths[width], kSide);
            SHOW_INT(test);
            SHOW_MANY(a, kCount);
            free(a);
        }
    return 0;
}
