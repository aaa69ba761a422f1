// Arrays that each step allocates and frees stay on the device. The first two steps send 2 x 41 MiB.
// COPIES: to-device <= 90M
#include "../../support/show.h"

#include <stdlib.h>

enum { SMALL = 1 << 17, LARGE = 80 * SMALL };

static long step(int number) {
    int* scattered = malloc(SMALL * sizeof *scattered);
    // libc maps a block of this size afresh, and the loop counts on its zeros.
    int* sums = malloc(LARGE * sizeof *sums);
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < SMALL; i++)
        scattered[i * 77 % SMALL] = i + number;
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < LARGE; i++)
        sums[i] += scattered[i % SMALL];
    long total = 0;
#pragma omp parallel for reduction(+ : total) // OFFLOADS
    for (int i = 0; i < LARGE; i++)
        total += sums[i];
    total += sums[number * 5000];
    free(scattered);
    free(sums);
    return total;
}

static long smallStep(int number) {
    enum { LENGTH = 25000, ARRAYS = 12 };
    int* arrays[ARRAYS];
    long total = 0;
    for (int k = 0; k < ARRAYS; k++) {
        int* array = arrays[k] = malloc(LENGTH * sizeof *array);
#pragma omp parallel for reduction(+ : total) // OFFLOADS
        for (int i = 0; i < LENGTH; i++)
            total += array[i * 77 % LENGTH] = i + number * k;
    }
    total += arrays[number % ARRAYS][number];
    for (int k = 0; k < ARRAYS; k++)
        free(arrays[k]);
    return total;
}

int main(void) {
    for (int number = 0; number < 40; number++)
        SHOW_INT(smallStep(number));
    for (int number = 0; number < 6; number++)
        SHOW_INT(step(number));
    // The host gets such a block first.
    const volatile int* sums = malloc(LARGE * sizeof *sums);
    SHOW_INT(sums[1] + sums[5000] + sums[LARGE - 1]);
    return 0;
}
