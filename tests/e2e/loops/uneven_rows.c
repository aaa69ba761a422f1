// Where rows take their lengths from memory, launches try groups of several sizes. Each must cover every row once.
#include "../../support/filled.h"
#include "../../support/show.h"

enum { ROWS = 20011, LONGEST = 5000, STEPS = 45 };

static unsigned gather(const int* starts, const unsigned* columns, const unsigned* from, unsigned* to) {
    unsigned check = 0;
#pragma omp parallel for reduction(+ : check) // OFFLOADS
    for (int row = 0; row < ROWS; row++) {
        unsigned sum = 1;
        for (int k = starts[row]; k < starts[row + 1]; k++)
            sum += from[columns[k] % ROWS];
        to[row] += sum;
        check += sum;
    }
    return check;
}

static void scale(unsigned* const* rows, const unsigned* factors) {
#pragma omp parallel for // OFFLOADS
    for (int row = 0; row < ROWS; row++)
        for (unsigned* at = rows[row]; at != rows[row + 1]; at++)
            *at = *at * 3 + factors[row];
}

int main(void) {
    int* starts = calloc(ROWS + 1, sizeof *starts);
    for (int row = 0; row < ROWS; row++)
        starts[row + 1] = starts[row] + (row % 4001 == 4000 ? LONGEST : row * 7 % 23);
    unsigned *columns = filled(starts[ROWS]), *a = filled(ROWS), *b = filled(ROWS);
    unsigned** rows = calloc(ROWS + 1, sizeof *rows);
    for (int row = 0; row <= ROWS; row++)
        rows[row] = columns + starts[row];

    unsigned check = 0;
    for (int step = 0; step < STEPS; step++) {
        check = check * 31 + (step % 2 == 0 ? gather(starts, columns, a, b) : gather(starts, columns, b, a));
        scale(rows, a);
    }
    SHOW(check);
    SHOW_MANY(a, ROWS);
    SHOW_MANY(b, ROWS);
    SHOW_MANY(columns, starts[ROWS]);
    return 0;
}
