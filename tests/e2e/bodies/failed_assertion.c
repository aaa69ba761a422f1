// A failed assertion names the user's file, line and function.
// STATUS: SIGABRT
#include <assert.h>

static int a[50];

int main(void) {
    a[20] = 1;
#pragma omp parallel for
    for (int i = 0; i < 50; i++) {
        assert(a[i] == 0);
        a[i] = i;
    }
    return 0;
}
