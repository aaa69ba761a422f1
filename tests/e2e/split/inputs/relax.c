// Usage: relax STEPS. Two arrays of 4 MiB, a stencil between them, and a histogram of the result.
#include <stdio.h>
#include <stdlib.h>

enum { N = 1024 };

static void relax(const unsigned* from, unsigned* to) {
#pragma omp parallel for
    for (int y = 1; y < N - 1; y++)
        for (int x = 1; x < N - 1; x++)
            to[y * N + x] = from[(y - 1) * N + x] * 3 + from[(y + 1) * N + x] + from[y * N + x - 1];
}

int main(int argc, char** argv) {
    const int steps = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1;
    unsigned* grids[2] = {calloc(N, N * sizeof(unsigned)), calloc(N, N * sizeof(unsigned))};
    for (int i = 0; i < N * N; i++)
        grids[0][i] = i * 2654435761U;
    for (int step = 0; step < steps; step++)
        relax(grids[step % 2], grids[1 - step % 2]);
    const unsigned* last = grids[steps % 2];
    int* bins = calloc(4, sizeof *bins);
#pragma omp parallel for
    for (int i = 0; i < N * N; i++) {
#pragma omp atomic
        bins[last[i] >> 30]++;
    }
    printf("%d %d %d %d\n", bins[0], bins[1], bins[2], bins[3]);
    return 0;
}
