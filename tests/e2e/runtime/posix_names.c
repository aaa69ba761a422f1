// A C program may give its own functions names that POSIX uses. libaira must not end up calling them.
// ONLY: emu
// FLAGS: -std=c11
// ALSO-WITH: AIRA_DEVICE=auto
#include "../../support/show.h"

#include <stdlib.h>

static int strayCalls;

#define OWN(name)                                                                                                      \
    int name(void) {                                                                                                   \
        return ++strayCalls;                                                                                           \
    }

OWN(read)
OWN(write)
OWN(open)
OWN(close)
OWN(send)
OWN(connect)
OWN(poll)
OWN(stat)
OWN(access)

int main(void) {
    int* a = calloc(100000, sizeof *a);
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < 100000; i++)
        a[i] = i;
    SHOW_MANY(a, 100000);
    SHOW_INT(strayCalls);
    free(a);
    return 0;
}
