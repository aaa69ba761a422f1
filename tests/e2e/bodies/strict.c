// With --aira-strict, whatever a device would round differently stays on the CPU.
// AIRA-FLAGS: --aira-strict
#include "../../support/show.h"

#include <math.h>

static double a[200];

int main(void) {
    long count = 0;
    double largest = 0, sum = 0;
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < 200; i++)
        a[i] = sqrt(i) / 3 + i * 0.1;
#pragma omp parallel for reduction(+ : count) reduction(max : largest) // OFFLOADS
    for (int i = 0; i < 200; i++) {
        count += a[i] > 5;
        largest = a[i] > largest ? a[i] : largest;
    }
#pragma omp parallel for // STAYS: strict
    for (int i = 0; i < 200; i++)
        a[i] = sin(a[i]);
#pragma omp parallel for reduction(+ : sum) num_threads(2) // STAYS: strict
    for (int i = 0; i < 200; i++)
        sum += a[i];
    SHOW(a);
    SHOW_INT(count);
    SHOW(largest);
    SHOW(sum);
    return 0;
}
