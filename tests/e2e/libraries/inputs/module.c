// A plug-in that brings its own BLAS, whose integers are of the type INTEGER.
#include <stdio.h>

void dgemm_(const char*, const char*, const INTEGER*, const INTEGER*, const INTEGER*, const double*, const double*,
            const INTEGER*, const double*, const INTEGER*, const double*, double*, const INTEGER*);

void work(void) {
    const INTEGER sizes[] = {2, 3, -1};
    const double one = 1, a[] = {1, 2, 3, 4, 5, 6};
    double c[4] = {0};
    dgemm_("n", "t", sizes, sizes, sizes + 1, &one, a, sizes, a, sizes, &one, c, sizes);
    printf("%g %g %g %g\n", c[0], c[1], c[2], c[3]);
}
