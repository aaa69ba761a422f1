// Nests that their authors have cut into tiles of a size that is known only at run time, and loops with a variable
// step.
#include "../../support/filled.h"
#include "../../support/show.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))

__attribute__((noipa)) static void transpose(int n, int tile) {
    unsigned *a = filled(n * n), *b = filled(n * n);
#pragma omp parallel for // VARIANT: _\d+$
    for (int top = 0; top < n; top += tile)
        for (int left = 0; left < n; left += tile)
            for (int i = top; i < MIN(n, top + tile); i++)
                for (int j = left; j < MIN(n, left + tile); j++)
                    b[i * n + j] += a[j * n + i]++;
    SHOW_MANY(a, n * n);
    SHOW_MANY(b, n * n);
}

__attribute__((noipa)) static void multiply(int n, int tile) {
    unsigned *a = filled(n * n), *b = filled(n * n), *c = filled(n * n);
#pragma omp parallel for // VARIANT: _\d+$
    for (int top = 0; top < n; top += tile)
        for (int front = 0; front < n; front += tile)
            for (int left = 0; left < n; left += tile)
                for (int i = top; i < MIN(n, top + tile); i++)
                    for (int k = front; k < MIN(n, front + tile); k++)
                        for (int j = left; j < MIN(n, left + tile); j++)
                            c[i * n + j] = c[i * n + j] * 3 + a[i * n + k] * b[k * n + j];
    SHOW_MANY(c, n * n);
}

/// Tiles overlap if they are longer than their step, and so do columns if `pitch` is too small. It may be negative.
__attribute__((noipa)) static void overlap(int n, int step, int length, int pitch) {
    unsigned* all = filled(8 * n * n);
#pragma omp parallel for // OFFLOADS
    for (int half = 0; half < 2; half++) {
        unsigned* a = all + (4 * half + 2) * n * n;
        for (int left = 0; left < n; left += step)
            for (int i = 0; i < 9; i++)
                for (int j = left; j < MIN(n, left + length); j++)
                    a[j * pitch + i] = a[j * pitch + i] * 3 + left + i;
    }
    SHOW_MANY(all, 8 * n * n);
}

__attribute__((noipa)) static void multiples(int n, int bases) {
    unsigned *a = filled(bases * n), *sums = filled(bases);
#pragma omp parallel for // OFFLOADS
    for (int base = 1; base < bases; base++) {
        for (int j = base * base; j < n; j += base)
            a[base * n + j] += j;
        for (int j = n - 1; j >= base; j -= base)
            sums[base] += a[base * n + j];
    }
    SHOW_MANY(a, bases * n);
    SHOW_MANY(sums, bases);
}

int main(void) {
    static const int tiles[] = {1, 7, 16, 48, 100};
    for (int k = 0; k < 5; k++) {
        transpose(48, tiles[k]);
        multiply(48, tiles[k]);
        for (int pitch = -10; pitch <= 10; pitch++)
            overlap(48, tiles[k], tiles[k] + (pitch & 1), pitch);
    }
    multiples(1000, 40);
    return 0;
}
