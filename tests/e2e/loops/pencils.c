// Sweeps along one axis of a fixed array, between bounds that are variables. The other two axes are parallel.
#include "../../support/show.h"

enum { LONG = 40, SIDE = 10, PARTS = 3 };
static long field[LONG][SIDE + 1][SIDE + 1][PARTS], flux[LONG][SIDE + 1][SIDE + 1][PARTS];
int first, last, length, side;

static void sweep(void) {
#pragma omp parallel for // VARIANT: (?<!plain)$
    for (int j = 1; j < side; j++)
        for (int k = 1; k < side; k++) {
            for (int i = first; i <= last; i++)
                for (int m = 0; m < PARTS; m++)
                    field[i][j][k][m] -= flux[i + 1][j][k][m] - flux[i - 1][j][k][m];
            for (int i = first; i < length; i++)
                flux[i][j][k][1] = field[i][j][k][0] * 3 - field[i - 1][j][k][2];
            for (int m = 0; m < PARTS; m++) {
                field[1][j][k][m] += flux[2][j][k][m];
                field[length - 2][j][k][m] += flux[length - 3][j][k][m];
            }
        }
    SHOW(field);
    SHOW(flux);
}

/* Few items, each with much to do. */
static void skinnyProduct(int n, int depth, const long* a, long* product) {
#pragma omp parallel for // VARIANT: wide
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            long sum = 0;
            for (int k = 0; k < depth; k++)
                sum += a[k * n + i] * a[k * n + j];
            product[i * n + j] = sum;
        }
    SHOW_MANY(product, n * n);
}

int main(int count, char** arguments) {
    (void)arguments;
    for (unsigned long i = 0; i < sizeof field / sizeof(long); i++) {
        ((long*)field)[i] = (long)(i * 7919 % 1009);
        ((long*)flux)[i] = (long)(i * 104729 % 997);
    }
    side = SIDE;
    for (first = 1; first < 4; first++) {
        length = LONG - first + 1;
        last = length - 2;
        sweep();
    }
    skinnyProduct(count + 3, 2000, (long*)field, (long*)flux);
    return 0;
}
