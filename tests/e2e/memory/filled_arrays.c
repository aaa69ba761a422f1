// An array that a loop fills is not sent to the device. Each of the others only looks filled, and must keep the rest.
// COPIES: to-device <= 1800K
#include "../../support/show.h"

#include <stdlib.h>

enum { ROWS = 64, LENGTH = 512, COUNT = ROWS * LENGTH, LARGE = 64 * COUNT };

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

__attribute__((noipa)) static void switched(int* to, unsigned mode) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < COUNT; i++)
        if (mode > 2)
            to[i] = i;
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

    rows(a = marked(COUNT), ROWS, LENGTH - 1, LENGTH, 1);
    SHOW_MANY(a, COUNT);
    rows(a = marked(COUNT), ROWS, LENGTH, LENGTH, 0);
    SHOW_MANY(a, COUNT);
    for (unsigned mode = 2; mode <= 3; mode++) {
        switched(a = marked(COUNT), mode);
        SHOW_MANY(a, COUNT);
    }
    a = marked(COUNT);
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < COUNT; i += 2)
        a[i] = i;
    SHOW_MANY(a, COUNT);
    a = marked(COUNT);
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < COUNT; i++)
        if (i % 4000 != 7)
            a[i] = i;
    SHOW_MANY(a, COUNT);
    a = marked(COUNT);
#pragma omp parallel for // OFFLOADS
    for (int row = 0; row < ROWS; row++)
        for (int i = 0; i < LENGTH; i++) {
            if (i * row == 9000)
                break;
            a[row * LENGTH + i] = i;
        }
    SHOW_MANY(a, COUNT);
    a = marked(COUNT);
#pragma omp parallel for // OFFLOADS
    for (int row = 0; row < ROWS; row++)
        for (int i = 0; i < LENGTH - ROWS + 1 + row; i++)
            a[row * LENGTH + i] = i;
    SHOW_MANY(a, COUNT);
    const int* same = a = marked(COUNT);
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < COUNT; i++)
        a[i] = same[i] * 3;
    SHOW_MANY(a, COUNT);
    return 0;
}
