// An array that a loop fills is not sent to the device. nearly_filled.c has those that only look filled.
// COPIES: to-device <= 256K
#include "../../support/show.h"

#include <stdlib.h>

enum { LENGTH = 512, LARGE = 4096 * LENGTH };

static int* marked(int count) {
    int* values = malloc(count * sizeof *values);
    for (int i = 0; i < count; i++)
        values[i] = -i;
    return values;
}

__attribute__((noipa)) static void rows(int* to, int count, int length, int pitch, int depth) {
#pragma omp parallel for // OFFLOADS
    for (int row = 0; row < count; row++)
        for (int i = 0; i < length; i++)
            for (int k = 0; k < depth; k++)
                to[row * pitch + i] = row + i * k;
}

int main(void) {
    int* a = marked(LARGE);
    rows(a, LARGE / LENGTH, LENGTH, LENGTH, 2);
    SHOW_MANY(a, LARGE);
    a = marked(LARGE);
#pragma omp parallel for collapse(2) // OFFLOADS
    for (int row = 0; row < LARGE / LENGTH; row++)
        for (int i = 0; i < LENGTH; i++)
            a[row * LENGTH + i] = row ^ i;
    SHOW_MANY(a, LARGE);
    return 0;
}
