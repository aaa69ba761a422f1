// The variants for marked.c.
#include "marked.h"

#pragma aira variant(rows, emu) when(n > 0)
void rowsOnDevice(int n, enum Sign sign, const double* weights, const float from[n][WIDTH], double* to, void* stream) {
    (void)stream;
    for (int i = n - 1; i >= 0; i--) {
        double sum = 0;
        for (int j = 0; j < WIDTH; j++)
            sum += weights[j] * from[i][j];
        to[i] = sign * sum;
    }
}

void shiftSerially(unsigned long count, float amount, double* values, struct Tally* tally) {
    while (count-- > 0)
        values[count] += amount;
    tally->calls++;
}

#pragma aira variant(total, emu)
void totalOnDevice(int n, const double* values, const double* weights, double* sum, void* stream) {
    (void)stream;
    while (n-- > 0)
        *sum += values[n] * weights[n % WIDTH];
}
