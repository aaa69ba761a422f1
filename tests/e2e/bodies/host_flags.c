// Flags that change what C means change it on a device too.
// FLAGS: -funsigned-char -fshort-enums -fwrapv -fsingle-precision-constant -fno-strict-aliasing -fcommon
#include "../../support/show.h"

#include <limits.h>

enum { N = 40 };
enum Colour { kRed, kGreen, kBlue };
static long a[N];

static void charactersAndEnumerations(void) {
    static enum Colour colours[N];
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        char c = (char)(200 + i);
        colours[i] = i % 3;
        a[i] = c + sizeof(enum Colour);
    }
    SHOW(a);
    SHOW(colours);
}

static void overflowWraps(void) {
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        int large = INT_MAX - 20 + i;
        a[i] = (large + 1 > large) + 2L * large;
    }
    SHOW(a);
}

static void constantsAreFloats(void) {
    static double reals[N];
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        reals[i] = i * 0.1;
    SHOW(reals);
}

static void typesAlias(void) {
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        a[i] = 1;
        *(short*)&a[i] = (short)i;
        a[i] += 5;
    }
    SHOW(a);
}

int main(void) {
    charactersAndEnumerations();
    overflowWraps();
    constantsAreFloats();
    typesAlias();
    return 0;
}
