/* What a generated program and sweep.c share. */
#ifndef SWEEP_H
#define SWEEP_H

#include <math.h>

struct arrays {
    float* floats[3];
    double* doubles[3];
    int* pick;
};

struct sweep_case {
    double (*kernel)(long n, long m, const struct arrays* arrays);
    long n, m;
    int repeats;
};

/* Ends with a null kernel. */
extern const struct sweep_case sweep_cases[];

#endif
