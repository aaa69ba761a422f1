// Inner loops whose independence shows only as they start: jagged rows, one array under two names, and a value that
// one trip overwrites while all of them read it.
#include "../../support/show.h"

#include <stdlib.h>

enum { N = 100 };
static unsigned cells[2][N * N + 8];

static unsigned** rowsOf(unsigned* first, int pitch) {
    unsigned** rows = malloc(N * sizeof *rows);
    for (int i = 0; i < N; i++)
        rows[i] = first + (long)i * pitch;
    for (unsigned i = 0; i < 2 * (N * N + 8); i++)
        cells[i % 2][i / 2] = i * 2654435761U >> 20;
    return rows;
}

static void eliminate(unsigned** a) {
    for (int k = 0; k < N - 1; k += 7) {
#pragma omp parallel for // OFFLOADS
        for (int i = k + 1; i < N; i++) {
            a[i][k] *= a[k][k];
            for (int j = k + 1; j < N; j++)
                a[i][j] -= a[i][k] * a[k][j];
        }
    }
    SHOW(cells);
}

static void shortestPaths(unsigned** d) {
    for (int k = 0; k < N; k++) {
#pragma omp parallel for // OFFLOADS
        for (int i = 0; i < N; i++)
            for (int j = 0; j < N; j++)
                if (d[i][k] + d[k][j] < d[i][j])
                    d[i][j] = d[i][k] + d[k][j];
    }
    SHOW(cells);
}

/* Trips before the pivot see its old value, and those after it the new. */
static void pivots(unsigned* a, int n, int first, int second) {
    unsigned total = 0;
#pragma omp parallel for reduction(+ : total) // OFFLOADS
    for (int i = 0; i < n; i++) {
        unsigned sum = 1;
        for (int j = 0; j < n; j++) {
            a[i * n + j] = 3 * a[i * n + j] + a[i * n + first] + 5 * a[i * n + second];
            sum += a[i * n + j];
        }
        total += sum * sum;
    }
    SHOW(cells);
    SHOW_INT(total);
}

static void fromRows(unsigned** to, unsigned** from, int step) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
        unsigned pairs[N];
        for (int j = 1; j < N - 3; j++)
            pairs[j] = from[i][j] + from[i][j + 1];
        for (int j = N - 5; j > 1; j--)
            to[i][j] = from[i][j] * 7 + pairs[j - 1] + pairs[j + 1];
        to[i][2] += from[i][3];
        for (int j = 0; j < N / 3; j++)
            to[i][j * step] += from[i][j] + 1;
    }
    SHOW(cells);
}

/* Iteration i has the row and the column that meet on the diagonal. One trip writes there, and another reads it. */
static void crossing(unsigned* a, int n, int lag) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < n - 8; i++)
        for (int j = i; j < n - 8; j++) {
            a[i * n + j] += 3 * a[(j + lag) * n + i];
            a[j * n + i] ^= j;
        }
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < n - 8; i++)
        for (int j = i; j < n - 8; j++)
            a[j * n + i] = a[j * n + i] * 5 + a[i * n + j] + a[i * n + i];
    SHOW(cells);
}

/* Rows may share their memory, or be one and the same, as long as one iteration has them all. */
static void planes(unsigned*** to, unsigned*** from, int count, int rows, int width) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < count; i++)
        for (int j = 0; j < rows; j++)
            for (int k = 0; k < width; k++)
                to[i][j][k] = to[i][j][k] * 3 + from[i][j][k] + j;
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < count; i++)
        for (int j = 1; j < rows; j++)
            for (int k = 0; k < width; k++)
                to[i][j][k] += 5 * to[i][j - 1][k];
    SHOW(cells);
}

static unsigned*** planesOf(unsigned* first, int pitch, int period) {
    unsigned*** table = malloc(5 * sizeof *table);
    for (int i = 0; i < 5; i++) {
        table[i] = rowsOf(first + i * 20 * N, 0);
        for (int j = 0; j < 20; j++)
            table[i][j] += j % period * pitch;
    }
    return table;
}

static void transpose(unsigned** to, unsigned** from) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            to[j][i] = 3 * to[j][i] + from[i][j];
    SHOW(cells);
}

struct Picture {
    int width;
    unsigned char* pixels;
};

/* A byte store may change anything, and only some trips look at `to`. */
static void mark(const struct Picture* to, const struct Picture* from, unsigned** counts) {
#pragma omp parallel for // OFFLOADS
    for (int y = 0; y < N; y++)
        for (int x = 1; x < from->width; x++)
            if (from->pixels[y * from->width + x - 1] % 2 != 0) {
                to->pixels[y * to->width + x] += 7;
                counts[y][x]++;
            }
    SHOW(cells);
}

int main(void) {
    const struct Picture first = {N, (unsigned char*)cells[0]};
    const struct Picture second = {N + 3, (unsigned char*)cells[0] + 2 * N * N};
    const struct Picture empty = {0, NULL};
    mark(&second, &first, rowsOf(cells[1], N));
    mark(&first, &first, rowsOf(cells[1], N));
    mark(NULL, &empty, NULL);
    for (int period = 2; period <= 20; period += 18)
        for (int pitch = 38; pitch <= 41; pitch++)
            planes(planesOf(cells[0], pitch, period), planesOf(cells[1], N, 20), 5, 20, 40);
    transpose(rowsOf(cells[0], N), rowsOf(cells[1], N));
    transpose(rowsOf(cells[0], 0), rowsOf(cells[1], N));
    crossing(cells[0], N, 0);
    crossing(cells[0], N, 2);
    eliminate(rowsOf(cells[0], N));
    eliminate(rowsOf(cells[0] + (N - 1) * N, -N));
    shortestPaths(rowsOf(cells[0], N));
    for (int first = 0; first < N; first += 33)
        for (int second = N - 1; second >= 0; second -= 40)
            pivots(cells[0], N, first, second);
    for (int step = 0; step < 3; step++) {
        fromRows(rowsOf(cells[0], N), rowsOf(cells[1], N), step);
        for (int shift = 0; shift < 3; shift++) {
            fromRows(rowsOf(cells[0] + shift, N), rowsOf(cells[0], N), step);
            fromRows(rowsOf(cells[0], N), rowsOf(cells[0] + shift, N), step);
        }
    }
    return 0;
}
