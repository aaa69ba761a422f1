// Real programs read variables that they never set. GCC's optimiser makes those zero; a device must not make them NaN.
// FLAGS: -w
#include "../../support/show.h"

static double a[20];

int main(void) {
#pragma omp parallel for
    for (int i = 0; i < 20; i++) {
        struct {
            double x, z;
        } point;
        point.x = i;
        a[i] = point.x + (a[i] + 1) * (point.z + i);
    }
    SHOW_REAL(a[7]);
    return 0;
}
