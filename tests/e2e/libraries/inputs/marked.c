// Functions and regions that are components. It is C and C++; marked_variants.c has their variants.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "marked.h"

#define data "a macro that generated code must not meet"

static double table[WIDTH];

#pragma aira component(rows) reads(weights[WIDTH], from[n][WIDTH]) overwrites(to[n])
#pragma aira work(2.0 * n * WIDTH) properties(sign) divide(n)
static void rows(int n, enum Sign sign, const double* weights, const float (*from)[WIDTH], double* to) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        to[i] = 0;
        for (int j = 0; j < WIDTH; j++)
            to[i] += (int)sign * weights[j] * from[i][j];
    }
}

#pragma aira component(shift) updates(values[count], tally)
static void shift(unsigned long count, float amount, double* values, struct Tally* tally) {
    if (amount < 0) {
        errno = EDOM;
        return;
    }
#pragma omp for
    for (unsigned long i = 0; i < count; i++)
        values[i] += amount;
#pragma omp single
    tally->calls++;
}

static double total(int n, const double* values) {
    double sum = 0;
    if (n > 0)
#pragma aira component(total) arguments(n, values, table, sum) reads(values[n], table) updates(sum)
#pragma aira team(any)
#pragma omp parallel for reduction(+ : sum)
        for (int i = 0; i < n; i++)
            sum += values[i] * table[i % WIDTH];
    else
        sum = -1;
    return sum;
}

int main(void) {
    const int n = 50001;
    float(*from)[WIDTH] = (float(*)[WIDTH])malloc(n * sizeof *from);
    double* to = (double*)malloc(n * sizeof *to);
    struct Tally tally = {0};
    for (int i = 0; i < n * WIDTH; i++)
        from[i / WIDTH][i % WIDTH] = (float)(i % 13);
    for (int j = 0; j < WIDTH; j++)
        table[j] = j + 1;

    for (int round = 0; round < 6; round++) {
        rows(n - round, round % 2 != 0 ? MINUS : PLUS, table, (const float(*)[WIDTH])from, to);
        shift(n, 0.25F, to, &tally);
        printf("%.2f\n", total(n, to));
    }
    rows(0, PLUS, table, NULL, NULL);
    rows(-3, PLUS, table, (const float(*)[WIDTH])from, to);
#pragma omp parallel
    shift(n, 1, to, &tally);
    errno = 0;
    shift(n, -1, to, &tally);
    const int refused = errno == EDOM;
    printf("%.2f %g, %d calls, refused %d, line %d\n", total(n, to), total(0, to), tally.calls, refused, __LINE__);
    free(from);
    free(to);
    return 0;
}
