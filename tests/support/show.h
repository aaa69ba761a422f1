/* Lets a differential test print a result, however large, in one line that names the case. */
#ifndef AIRA_TESTS_SHOW_H
#define AIRA_TESTS_SHOW_H

#include <stdio.h>

/* Every bit of an object, or of `count` elements, as one checksum. */
#define SHOW(object) showBytes(__func__, #object, &(object), sizeof(object))
#define SHOW_MANY(pointer, count) showBytes(__func__, #pointer, (pointer), (count) * sizeof *(pointer))

#define SHOW_INT(value) printf("%s: %s = %lld\n", __func__, #value, (long long)(value))

/* For results that may round differently; the test gives a tolerance. */
#define SHOW_REAL(value) printf("%s: %s = %.15e\n", __func__, #value, (double)(value))

static __inline__ void showBytes(const char* test, const char* name, const void* object, size_t size) {
    unsigned long hash = 5381;
    size_t i;
    for (i = 0; i < size; i++)
        hash = hash * 1000003 + ((const unsigned char*)object)[i];
    printf("%s: %s ~ %lx\n", test, name, hash);
}

#endif
