// A loop of more than 2^32 iterations runs to its end.
// ONLY: gpu
#include "../../support/show.h"

int main(void) {
    unsigned long sum = 0;
    long last = 0;
#pragma omp parallel for reduction(+ : sum) reduction(max : last) // OFFLOADS
    for (long i = 0; i < (1L << 32) + 5; i++) {
        sum += i >> 20;
        last = i > last ? i : last;
    }
    SHOW_INT(sum);
    SHOW_INT(last);
    return 0;
}
