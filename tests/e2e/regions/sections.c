// Sections whose parts are loops.
#include "../../support/show.h"

enum { N = 70 };
static int a[N], b[N], c[N];

static void independentLoops(void) {
#pragma omp parallel sections // OFFLOADS
    {
#pragma omp section
        for (int i = 0; i < N; i++)
            a[i] = i * i;
#pragma omp section
        for (int i = 0; i < N; i++)
            b[i] = N - i;
    }
    SHOW(a);
    SHOW(b);
}

static void loopsThatAreSerial(void) {
    int sum = 0;
#pragma omp parallel
    {
#pragma omp sections reduction(+ : sum) // OFFLOADS
        {
#pragma omp section
            for (int i = 1; i < N; i++)
                a[i] += a[i - 1];
#pragma omp section
            for (int i = 0; i < N; i++)
                sum += b[i];
        }
#pragma omp for // OFFLOADS
        for (int i = 0; i < N; i++)
            c[i] = a[i] + sum;
    }
    SHOW(c);
}

int main(void) {
    independentLoops();
    loopsThatAreSerial();
    return 0;
}
