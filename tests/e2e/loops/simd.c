// `simd`, combined with a worksharing loop or inside one.
#include "../../support/show.h"

static int a[200], rows[10][64];

static void combined(void) {
    int sum = 5;
#pragma omp parallel for simd // OFFLOADS
    for (int i = 0; i < 200; i++)
        a[i] = i * i;
#pragma omp parallel for simd reduction(+ : sum) safelen(8) simdlen(4) // OFFLOADS
    for (int i = 0; i < 200; i++)
        sum += a[i];
#pragma omp parallel
    {
#pragma omp for simd // OFFLOADS
        for (int i = 0; i < 200; i++)
            a[i] -= sum;
    }
    SHOW(a);
}

#pragma omp declare simd
static int triple(int x) {
    return 3 * x;
}

static void nested(void) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < 10; i++) {
        int sum = i;
#pragma omp simd
        for (int j = 0; j < 64; j++)
            rows[i][j] = triple(i + j);
#pragma omp simd reduction(+ : sum)
        for (int j = 0; j < 64; j++)
            sum += rows[i][j];
        a[i] = sum;
    }
    SHOW(rows);
    SHOW(a);
}

static void linear(void) {
    int k = 4;
#pragma omp parallel for simd linear(k : 2)
    for (int i = 0; i < 50; i++) {
        a[k] = i;
        k += 2;
    }
    SHOW(a);
    SHOW_INT(k);
}

int main(void) {
    combined();
    nested();
    linear();
    return 0;
}
