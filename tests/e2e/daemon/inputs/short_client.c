/* A few milliseconds of launches and host accesses, whose result depends on its argument. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char** argv) {
    const long seed = argc > 1 ? atol(argv[1]) : 0, count = 3000 + 5000 * seed;
    unsigned long* values = calloc(count, sizeof *values);
    unsigned long sum = 0;
    for (long round = 0; round < 2 + seed % 5; round++) {
#pragma omp parallel for
        for (long i = 0; i < count; i++)
            values[i] = values[i] * 6364136223846793005UL + i + seed;
        values[round * 500] ^= sum;
#pragma omp parallel for reduction(+ : sum)
        for (long i = 0; i < count; i++)
            sum += values[i] >> 7;
#pragma omp parallel for reduction(+ : sum)
        for (int i = 0; i < 8; i++)
            sum += getppid() >= 0;
        usleep(2000);
    }
    printf("%lu\n", sum);
    return 0;
}
