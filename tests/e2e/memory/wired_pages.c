// Arrays that cross the bus so often that they are wired, and everything that can then give them other pages.
// FLAGS: -D_GNU_SOURCE
#include "../../support/show.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { kCount = 100000, kPage = 4096, kRounds = 30 };
static const size_t kBytes = kCount * sizeof(unsigned);

static unsigned global[kCount];
static unsigned initialised[kCount] = {7};

/// Serial code changes all of the array between kernels, and at last a page of it.
static void shuttle(unsigned* values, int rounds) {
    for (int round = 0; round < rounds; round++) {
#pragma omp parallel for // OFFLOADS
        for (int i = 0; i < kCount; i++)
            values[i] = values[i] * 3 + i;
        for (int i = 0; i < (round == rounds - 1 ? 1 : kCount); i += 500)
            values[i] ^= values[i] >> 7;
    }
    SHOW_MANY(values, kCount);
}

static void discarded(void) {
    unsigned* values = aligned_alloc(kPage, 100L * kPage);
    memset(values, 1, kBytes);
    shuttle(values, kRounds);
    madvise(values, 50L * kPage, MADV_DONTNEED);
    shuttle(values, kRounds);
    syscall(SYS_madvise, values, 50L * kPage, MADV_DONTNEED);
    shuttle(values, 3);
    free(values);
}

static void reallocated(void) {
    unsigned* values = calloc(kCount + kCount / 2, sizeof *values);
    for (size_t factor = 1; factor < 10000; factor *= 999) {
        shuttle(values, kRounds);
        unsigned* moved = realloc(values, factor * kBytes);
        values = moved != NULL ? moved : values;
    }
    shuttle(values, 3);
    free(values);
    values = calloc(kCount, sizeof *values);
    shuttle(values, 3);
    free(values);
}

static void remapped(void) {
    const int kind = MAP_PRIVATE | MAP_ANONYMOUS;
    unsigned* values = mmap(NULL, kBytes, PROT_READ | PROT_WRITE, kind, -1, 0);
    madvise((char*)values + 9L * kPage, 30L * kPage, MADV_NOHUGEPAGE); // which makes three mappings of it
    shuttle(values, kRounds);
    values = mmap(values, kBytes, PROT_READ | PROT_WRITE, kind | MAP_FIXED, -1, 0);
    shuttle(values, 3);
    munmap(values, kBytes);
}

static void forked(unsigned* values) {
    shuttle(values, kRounds);
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        SHOW_MANY(values, kCount);
        fflush(stdout);
        _exit(0);
    }
    waitpid(child, NULL, 0);
    shuttle(values, 3);
}

int main(void) {
    discarded();
    reallocated();
    remapped();
    forked(global);
    forked(initialised);
    return 0;
}
