// Built once as a library with a kernel and a global, and once with -DHOST as a program that loads it twice.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { kCount = 20000 };

#ifdef HOST
int main(void) {
    long* values = calloc(kCount, sizeof *values);
    for (int load = 0; load < 2; load++) {
        void* library = dlopen("./plugin.so", RTLD_NOW);
        void (*accumulate)(long*) = (void (*)(long*))dlsym(library, "accumulate");
        accumulate(values);
        accumulate(values);
        dlclose(library);
        printf("%ld\n", values[kCount / 2]);
    }
    return 0;
}
#else
static long totals[kCount];

void accumulate(long* values) {
#pragma omp parallel for
    for (int i = 0; i < kCount; i++)
        values[i] += totals[i] += i;
}
#endif
