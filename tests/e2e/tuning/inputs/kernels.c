/* Launches each kernel often enough to try all of its versions. Each result is exact, whichever runs. */
#include <stdio.h>
#include <stdlib.h>

enum { N = 1 << 16, LAUNCHES = 60 };

/* With `to` one past `from`, each element depends on the last, which `restrict` would let vectors ignore. */
static void shift(int rows, int length, int* to, const int* from) {
#pragma omp parallel for // line 9
    for (int row = 0; row < rows; row++)
        for (int i = 0; i < length - 1; i++)
            to[row * length + i] = from[row * length + i] % 1000 + 1;
}

static long total(const int* values, unsigned first, unsigned end) {
    long sum = 7;
#pragma omp parallel for simd reduction(+ : sum)
    for (unsigned i = first; i < end; i += 3)
        sum += values[i];
    return sum;
}

/* The second loop reads what the same thread wrote in the first. */
static long pipeline(int* a, int* b, int n) {
    long sum = 0;
#pragma omp parallel
    for (int step = 0; step < LAUNCHES; step++) {
#pragma omp for simd reduction(+ : sum) nowait // line 28
        for (int i = n - 1; i >= 0; i--)
            sum += a[i] = (b[i] + step) % 100;
#pragma omp for
        for (int i = n - 1; i >= 0; i--)
            b[i] = a[i] + i % 3;
#pragma omp for schedule(dynamic, 1000)
        for (int i = 0; i < n; i++)
            b[i] ^= 1;
    }
    return sum;
}

/* One launch, long enough to be run in parts. */
static long triangle(const int* values, int n) {
    long sum = 0;
#pragma omp parallel for reduction(+ : sum) // line 44
    for (int i = 0; i < n; i++)
        for (int j = 0; j < 16000; j++)
            sum += values[j] ^ i;
    return sum;
}

int main(int argc, char** argv) {
    int* a = calloc(16 * N + 1, sizeof *a);
    int* b = calloc(16 * N + 1, sizeof *b);
    const int overlapping = argc > 1 && argv[1][0] == 'o';
    for (int launch = 0; launch < LAUNCHES; launch++) {
        shift(16, N, overlapping || launch == LAUNCHES - 1 ? a + 1 : b, a);
        printf("%ld %ld %ld\n", total(a, 0, N + launch), total(b, 5, 5 + launch), total(a, 0, 0));
    }
    printf("%ld\n", pipeline(a, b, N + 1));
    printf("%ld %ld\n", total(b, 0, N), triangle(b, 20001));
    return 0;
}
