/* Input for a differential test: an array whose elements are scattered, and the same in every run. */
#ifndef AIRA_TESTS_FILLED_H
#define AIRA_TESTS_FILLED_H

#include <stdlib.h>

static inline unsigned* filled(long count) {
    unsigned* values = malloc(count * sizeof *values);
    for (long i = 0; i < count; i++)
        values[i] = (unsigned)(i * 2654435761U) >> 7;
    return values;
}

#endif
