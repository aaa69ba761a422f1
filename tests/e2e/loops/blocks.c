// Loops over the blocks of a matrix: rows of private sums, nests that are parallel at different depths, and pointers
// to blocks whose ranges interleave, or truly overlap.
#include "../../support/filled.h"
#include "../../support/show.h"

#include <stdlib.h>

enum { B = 32 };

static void rowsOfSums(int n, int shift) {
    unsigned *a = filled(n * n), *b = filled(n * n);
#pragma omp parallel for collapse(2) // OFFLOADS
    for (int top = B; top < n; top += B)
        for (int left = B; left < n; left += B)
            for (int i = top; i < top + B; i++) {
                unsigned sum[B] = {0};
                for (int k = 0; k < B; k++)
                    for (int j = 0; j < B; j++)
                        sum[j] += a[i * n + k] * a[k * n + left + j];
                for (int j = 0; j < B; j++)
                    a[i * n + left + j] -= sum[j];
            }
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < n; i++) {
        unsigned sum[B] = {0};
        for (int k = 0; k < n; k++)
            for (int j = 0; j < B; j++)
                sum[j] += a[i * n + k] * a[k * n + j];
        for (int j = 0; j < B; j++)
            b[i * n + j] = sum[(j + shift) % B];
    }
    SHOW_MANY(a, n * n);
    SHOW_MANY(b, n * n);
}

static void perimeter(int n, int corner) {
    unsigned* a = filled(n * n);
    const unsigned* diagonal = &a[corner * n + corner];
#pragma omp parallel for // OFFLOADS
    for (int at = corner + B; at < n; at += B) {
        for (int i = 1; i < B; i++)
            for (int k = 0; k < i; k++)
                for (int j = 0; j < B; j++)
                    a[(corner + i) * n + at + j] -= diagonal[i * n + k] * a[(corner + k) * n + at + j];
        for (int i = 0; i < B; i++)
            for (int k = 0; k < B; k++)
                for (int j = k + 1; j < B; j++)
                    a[(at + i) * n + corner + j] -= a[(at + i) * n + corner + k] * diagonal[k * n + j];
    }
    SHOW_MANY(a, n * n);
}

/// Each row of one block is added to the same row of another, which lies `offset` columns away.
static void neighbours(int n, int offset) {
    unsigned* a = filled(n * n);
    const unsigned* from = a + 2 * B;
    unsigned* to = a + 2 * B + offset;
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < n; i++)
        for (int j = 0; j < B; j++)
            to[i * n + j] += from[i * n + j];
    SHOW_MANY(a, n * n);
}

/// A tile must not follow an index that another tile has already replaced.
static void spentIndices(int n) {
    unsigned *index = filled(n), *table = filled(16), *out = filled(n);
    for (int i = 0; i < n; i++)
        index[i] %= 16;
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < n; i++) {
        out[i] = table[index[i]];
        index[i] = 1U << 30;
    }
    SHOW_MANY(out, n);
}

/// Work arrays that one inner loop fills and the next reads elsewhere; `total` runs through a loop that stays serial.
static void workArrays(int planes, int n) {
    unsigned *from = filled(planes * 4 * n), *to = filled(planes * 4 * n);
    unsigned pairs[700], total[700];
#pragma omp parallel for private(pairs, total) // OFFLOADS
    for (int plane = 0; plane < planes; plane++)
        for (int row = 1; row < 4; row++) {
            const int at = (plane * 4 + row) * n;
            for (int i = 0; i < n; i++)
                pairs[i] = from[at + i] + from[at - n + i];
            total[0] = row;
            for (int i = 1; i < 4; i++)
                total[i] = total[i - 1] + pairs[i];
            pairs[0] += 1;
            for (int i = 1; i < n - 1; i++)
                to[at + i] = pairs[i - 1] * 3 + pairs[i + 1] + total[i % 4];
        }
    SHOW_MANY(to, planes * 4 * n);
}

int main(void) {
    for (int n = 5; n < 700; n = n * 2 + 1)
        workArrays(3000 / n, n);
    rowsOfSums(5 * B, 3);
    perimeter(6 * B, B);
    for (int offset = -B - 1; offset <= B + 1; offset++)
        neighbours(5 * B, offset);
    spentIndices(600001);
    return 0;
}
