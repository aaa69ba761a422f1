// Tables as long as their rows share pages with them. They are not fetched again, unless a kernel or the host changes
// one.
#include "../../support/show.h"

#include <stdlib.h>

enum { N = 40 };

static long*** cube(void) {
    long*** planes = malloc(N * sizeof *planes);
    for (int i = 0; i < N; i++) {
        planes[i] = malloc(N * sizeof **planes);
        for (int j = 0; j < N; j++)
            planes[i][j] = calloc(N, sizeof ***planes);
    }
    return planes;
}

static void sweep(long*** u, int margin, long salt) {
#pragma omp parallel for // OFFLOADS
    for (int i = margin; i < N - margin; i++)
        for (int j = margin; j < N - margin; j++)
            for (int k = 0; k < N; k++)
                u[i][j][k] = u[i][j][k] * 3 % 1000003 + i + j * salt + k;
}

static void borrowRows(long*** u, long*** from) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
        long* own = u[i][0];
        u[i][0] = from[i][N - 1];
        from[i][N - 1] = own;
    }
}

int main(void) {
    long ***u = cube(), ***v = cube();
    for (int step = 0; step < 6; step++) {
        for (int margin = 3; margin >= 0; margin--)
            sweep(step % 2 == 0 ? u : v, margin, step);
        if (step == 1)
            borrowRows(u, v);
        if (step == 3) {
            long* row = u[5][1];
            u[5][1] = v[7][7];
            v[7][7] = row;
        }
    }
    long sum = 0;
    for (int i = 0; i < N * N * N; i++)
        sum = (sum * 31 + u[i / N / N][i / N % N][i % N] + 7 * v[i / N / N][i / N % N][i % N]) % 1000000007;
    SHOW(sum);
    return 0;
}
