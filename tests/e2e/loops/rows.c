// Work on whole rows that threads can share: block copies, totals in memory, and long loops in few iterations.
#include "../../support/show.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 40, WIDTH = 300 };
static long wide[ROWS][WIDTH], other[ROWS][WIDTH];
static int totals[3][ROWS];

static void fill(void) {
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < WIDTH; j++)
            wide[i][j] = (i * 7919L + j * 104729L) % 1001 - 500;
}

static void blockCopies(int n, int shift) {
    fill();
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < ROWS; i++)
        memcpy(other[i], wide[ROWS - 1 - i], n * sizeof(long));
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < ROWS; i++) {
        memset(wide[i] + 5, i - 20, (i % 2 ? n : n / 2) * sizeof(int));
        memcpy((char*)wide[i] + 3, (char*)other[i] + 1, n);
    }
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < ROWS; i++)
        memmove(other[i] + 2 + shift, other[i] + 2, n * sizeof(long));
    SHOW(wide);
    SHOW(other);
}

static void totalsInMemory(int* sums, int* largest, int* counts, const long* cells, int n) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < ROWS; i++) {
        sums[i] = 3;
        largest[i] = -1000;
        for (int j = 0; j < n; j++) {
            if (j != i)
                sums[i] += (int)cells[i * WIDTH + j];
            if (cells[i * WIDTH + j] > largest[i])
                largest[i] = (int)cells[i * WIDTH + j];
            if (cells[i * WIDTH + j] % 3 == 0)
                counts[i]++;
        }
        counts[i] *= 2;
    }
    SHOW(totals);
}

/* Only the iteration that finds something may touch the result, which may not even be there. */
static void unsureStore(int* found, long wanted) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < WIDTH; j++)
            if (i * WIDTH + j == wanted)
                found[i - wanted / WIDTH] += j;
    SHOW_INT(found != NULL ? *found : 0);
}

static void fewIterations(int count, int n) {
    long all = 0;
#pragma omp parallel for reduction(+ : all) // OFFLOADS
    for (int i = 0; i < count; i++) {
        int rank = 0;
        long column = i;
        for (int j = 0; j < n; j++)
            rank += wide[0][j] < wide[1][i];
        for (int j = 0; j < n; j++)
            column += wide[j % ROWS][i] * rank;
        totals[0][i] = rank;
        all += column * column;
    }
    SHOW(totals);
    SHOW_INT(all);
}

static void lastOfRow(int n) {
    long last = 0;
#pragma omp parallel for private(last) // OFFLOADS
    for (int i = 0; i < ROWS; i++) {
        for (int j = 0; j < n; j++)
            last = wide[i][j] += j;
        totals[1][i] = (int)last;
    }
    SHOW(totals);
}

static void flags(long limit) {
    int changed = 6;
    char settled = 1;
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < WIDTH; j++) {
            assert(wide[i][j] < 1000);
            if (i * WIDTH + j == limit)
                changed = 9;
            if (wide[i][j] > limit)
                settled = 0;
        }
    SHOW_INT(changed);
    SHOW_INT(settled);
    int any = 0, all = 5, bits = 16, mask = 14;
#pragma omp parallel for reduction(|| : any) reduction(&& : all) reduction(| : bits) reduction(& : mask) // OFFLOADS
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < WIDTH; j++) {
            if (i * WIDTH + j == limit)
                any = 4, mask = -5;
            if (wide[i][j] > limit)
                all = 0, bits = 3;
        }
    printf("%d %d %d %d\n", any, all, bits, mask);
}

static void failsHalfway(int n) {
    // STAYS
#pragma omp parallel for
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < n; j++) {
            if (i == 7 && j == 200)
                printf("at %ld\n", other[i][j - 1]);
            other[i][j] += j;
        }
    SHOW(other);
}

/* The loop's bound is far past the end of its array, and only the error stops it. */
static void stopsAtSentinel(int n) {
    int* values = calloc(1 << 16, sizeof *values);
    int* copies = calloc(n, sizeof *copies);
    values[100] = -1;
    // STAYS
#pragma omp parallel for
    for (int i = 0; i < 1; i++)
        for (int j = 0; j < n; j++) {
            if (values[j] < 0) {
                printf("short by %d\n", n - j);
                break;
            }
            copies[i * n + j] = values[j] + 1;
        }
    SHOW_MANY(copies, 200);
}

/* One loop checks the indices that the next one follows. */
static void checksFirst(int n) {
    int* picks = calloc(n, sizeof *picks);
    picks[3] = 1 << 29;
    // STAYS
#pragma omp parallel for
    for (int i = 0; i < 2; i++) {
        for (int j = 0; j < n; j++)
            if ((other[i + 2][j] = picks[j]) >= n) {
                puts("a bad index");
                goto next;
            }
        for (int j = 0; j < n; j++)
            other[i][j] = wide[i][picks[n - 1 - j]];
    next:;
    }
    SHOW(other);
}

int main(void) {
    for (int shift = -2; shift <= 2; shift += 2)
        for (int n = 0; n < WIDTH - 5; n += 97)
            blockCopies(n, shift);
    fill();
    for (int n = 0; n <= WIDTH; n += 150) {
        totalsInMemory(totals[0], totals[1], totals[2], wide[0], n);
        totalsInMemory(totals[0], totals[1], totals[0], wide[0], n);
        for (int count = 3; count <= ROWS; count *= 3)
            fewIterations(count, n);
    }
    unsureStore(NULL, -1);
    unsureStore(totals[2], 5 * WIDTH + 7);
    for (long limit = -1; limit < 20000; limit += 7000)
        flags(limit);
    failsHalfway(WIDTH);
    stopsAtSentinel(1 << 21);
    checksFirst(WIDTH);
    lastOfRow(WIDTH);
    return 0;
}
