/// What every benchmark shares: its command line, seeded random numbers, the clock and the lines that it prints.
///
/// A benchmark is a folder. Its main.c makes the input, calls solve() and checks the result; solve() comes from the
/// OpenMP source beside it or from one in peers/. All versions therefore pay for the same serial phases.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// The two numbers that size a run. Each program says what they count.
typedef struct {
    int n;
    int steps;
} Scale;

typedef struct {
    const char* name;
    const char* nCounts;
    const char* stepsCount;
    int largestN; ///< Keeps the program's indices inside their types.
    Scale tiny, small, medium, large;
} Program;

typedef struct {
    int n;
    int steps;
    uint64_t seed;
    bool corrupt; ///< Damage the result before checking it, to show that the check can fail.
} Options;

/// Reads the command line and prints what will run. A bad one ends the program with status 2.
Options parseOptions(const Program* program, int argc, char** argv);

/// malloc that ends the program when memory runs out.
void* allocate(size_t count, size_t size);

/// calloc that ends the program when memory runs out.
void* allocateZeroed(size_t count, size_t size);

double wallSeconds(void);

/// Prints the lines that the runner reads, and returns the exit status: 0 if the error is within the tolerance.
int report(size_t workingSetBytes, double kernelSeconds, double error, double tolerance);

/// Folds one difference into the largest so far. Unlike fmax it keeps a NaN, which must fail the check.
static inline double worse(double worst, double difference) {
    return fabs(difference) > worst || isnan(difference) ? fabs(difference) : worst;
}

static inline int roundUp(int value, int multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

/// SplitMix64: the same sequence everywhere, and fast enough that making the input stays a small part of a run.
typedef struct {
    uint64_t state;
} Random;

static inline uint64_t randomBits(Random* random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/// An integer from 0 to limit - 1.
static inline int randomBelow(Random* random, int limit) {
    return (int)((randomBits(random) >> 32) * (uint64_t)limit >> 32);
}

static inline float randomBetween(Random* random, float low, float high) {
    return low + (high - low) * 0x1p-24F * (float)(int32_t)(randomBits(random) >> 40);
}

/// Picks the items that a sampling check looks at: both ends, where indexing mistakes show, then random ones.
static inline int sampleIndex(Random* random, int sample, int count) {
    if (sample < 2)
        return sample * (count - 1);
    return randomBelow(random, count);
}

#ifdef __cplusplus
}
#endif
