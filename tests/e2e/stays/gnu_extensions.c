// A file that only GCC can read is still built.
#include "../../support/show.h"

int main(void) {
    int a[10], bias = 4;
    int nested(int x) {
        return x + bias;
    }
#pragma omp parallel for
    for (int i = 0; i < 10; i++)
        a[i] = nested(i);
    SHOW(a);
    return 0;
}
