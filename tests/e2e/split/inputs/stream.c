// Usage: stream STEPS. 48 MiB in three arrays: one is read, one is updated and one is filled, by way of a small table.
#include <stdio.h>
#include <stdlib.h>

enum { N = 1 << 22, ENTRIES = 4096 };

int main(int argc, char** argv) {
    const int steps = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1;
    unsigned* read = malloc(N * sizeof *read);
    unsigned* updated = calloc(N, sizeof *updated);
    unsigned* filled = malloc(N * sizeof *filled);
    unsigned* table = calloc(ENTRIES, sizeof *table);
    for (int i = 0; i < N; i++)
        read[i] = i * 2654435761U;
    unsigned long sum = 0;
    for (int step = 0; step < steps; step++) {
        table[step] = step + 1;
#pragma omp parallel for reduction(+ : sum)
        for (int i = 0; i < N - 1; i++) {
            updated[i] += read[i] ^ (read[i + 1] + table[i % ENTRIES]);
            filled[i] = updated[i] >> 3;
            sum += filled[i];
        }
    }
    for (int i = 0; i < N - 1; i++)
        sum = sum * 3 + filled[i] + updated[i];
    printf("%lu\n", sum);
    return 0;
}
