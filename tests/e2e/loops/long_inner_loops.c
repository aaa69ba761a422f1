// Few iterations with long inner loops, which groups of 8, 32 and 256 threads share on a GPU.
#include "../../support/show.h"

#include <stdlib.h>

static void normalise(int rows, int length) {
    long* cells = malloc(sizeof(long) * rows * length);
    long totals[5];
    for (int k = 0; k < rows * length; k++)
        cells[k] = k * 7919L % 1009;
    long overall = 0;
#pragma omp parallel for reduction(+ : overall) // OFFLOADS
    for (int i = 0; i < rows; i++) {
        long* row = cells + (long)i * length;
        long largest = 0;
        int total = 0;
        for (int j = 0; j < length; j++)
            largest = row[j] > largest ? row[j] : largest;
        for (int j = 0; j < length; j++)
            row[j] = largest - row[j];
        for (int j = 0; j < length; j++)
            total += (int)row[length - 1 - j];
        totals[i] = total;
        overall += total + largest;
    }
    SHOW(totals);
    SHOW_INT(overall);
    free(cells);
}

int main(void) {
    for (int length = 1; length < 9000; length = length * 4 + 1)
        normalise(5, length);
    return 0;
}
