// Seeded random access patterns, split among several processors and streamed through a small one. The checksums cover
// the bytes between and round those that the loops write.
// ALSO-WITH: AIRA_DEVICE=cpu+emu AIRA_OTHER_DEVICES=1,3
// ALSO-WITH: AIRA_DEVICE=cpu+emu AIRA_OTHER_DEVICES=0,2 AIRA_DEVICE_MEMORY=2M OMP_NUM_THREADS=3
// ALSO-WITH: AIRA_DEVICE=emu AIRA_DEVICE_MEMORY=1M
#include "../../support/show.h"

#include <stdlib.h>

enum { SIZE = 1 << 19, ROUNDS = 12 };
static unsigned seed = 1;

static int below(int limit) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8) % limit;
}

static void strided(unsigned char* to, const unsigned* from) {
    const int stride = 1 + below(9), halo = below(3000), offset = below(5000);
    const int count = 2 + below(1 << below(16));
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < count; i++)
        to[offset + i * stride] += (unsigned char)(from[i] + from[i + halo] + from[i + 2 * halo]);
}

static void columns(unsigned* grid) {
    const int width = 2 + below(700), height = 1 + below(600), pitch = width + below(5);
#pragma omp parallel for // OFFLOADS
    for (int x = 0; x < width; x++)
        for (int y = 1; y < height; y++)
            grid[y * pitch + x] += grid[(y - 1) * pitch + x] >> 1;
}

static void sweeps(unsigned* a, unsigned* b) {
    const int width = 3 + below(900), height = 4 + below(500), steps = 1 + below(12);
    unsigned long change = 5;
#pragma omp parallel firstprivate(a, b)
    for (int step = 0; step < steps; step++) {
#pragma omp for reduction(+ : change) // OFFLOADS
        for (int y = height - 2; y > 0; y--)
            for (int x = 1; x < width - 1; x++) {
                const int at = y * width + x;
                b[at] = a[at - width] + 3 * a[at + width] + (a[at - 1] ^ a[at + 1]);
                change += b[at] % 7;
            }
        unsigned* const old = a;
        a = b;
        b = old;
    }
    SHOW_INT(change);
}

static void product(unsigned* c, const unsigned* a) {
    const int m = 2 + below(400), n = 1 + below(300), depth = 1 + below(20);
    unsigned least = -1U, bits = 1;
#pragma omp parallel for default(none) shared(c, a, m, n, depth) reduction(min : least) reduction(^ : bits) // OFFLOADS
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            unsigned dot = 0;
            for (int k = 0; k < depth; k++)
                dot += a[i * depth + k] * a[k * n + j];
            c[i * n + j] = dot;
            least = dot < least ? dot : least;
            bits ^= dot;
        }
    SHOW_INT(least);
    SHOW_INT(bits);
}

static void rows(unsigned* all) {
    const int count = 2 + below(900), length = 1 + below(500);
    unsigned** table = malloc(count * sizeof *table);
    unsigned onStack[902] = {0};
    for (int i = 0; i < count; i++)
        table[i] = all + (count - 1 - i) * length;
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < count; i++)
        for (int j = 0; j < length; j++)
            onStack[i] += table[i][j] += i;
    SHOW(onStack);
    free(table);
}

int main(void) {
    unsigned *a = malloc(SIZE * sizeof *a), *b = malloc(SIZE * sizeof *b);
    for (int i = 0; i < SIZE; i++)
        b[i] = (a[i] = i * 2654435761U) >> 5;
    for (int round = 0; round < ROUNDS; round++) {
        strided((unsigned char*)a, b);
        columns(b);
        sweeps(a, b);
        product(a, b);
        rows(b);
        if (round % 3 == 2) {
            SHOW_MANY(a, SIZE);
            SHOW_MANY(b, SIZE);
        }
    }
    return 0;
}
