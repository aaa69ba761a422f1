// A function with a variant in hand-written CUDA. Any other compiler ignores the pragmas, and runs it as it stands.
//
//     nvcc -O2 -c damp.cu -o cuda.o
//     aira-cc -O2 -fopenmp damp.c cuda.o -L/usr/local/cuda/lib64 -lcudart_static -lstdc++ -lm -o damp && ./damp

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#pragma aira component(damp) updates(x[n]) divide(n)
static void damp(long n, double rate, double* x) {
    for (long i = 0; i < n; i++)
        x[i] *= exp(-rate * x[i] * x[i]);
}

#pragma aira variant(damp, gpu) when(n > 0)
void dampWithCuda(long n, double rate, double* x, void* stream);

int main(void) {
    const long n = 4000000;
    double* x = malloc(n * sizeof *x);
    if (x == NULL)
        return EXIT_FAILURE;
    for (long i = 0; i < n; i++)
        x[i] = (double)i / (double)n;
    for (int step = 0; step < 100; step++)
        damp(n, 0.01, x);
    printf("%.9f %.9f\n", x[n / 2], x[n - 1]);
    free(x);
    return 0;
}
