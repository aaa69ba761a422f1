#include "harness.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { kSmallestN = 3, kMostSteps = 10000000, kUsageStatus = 2 };

static void printUsage(FILE* stream, const Program* program) {
    fprintf(stream,
            "usage: %s [tiny|small|medium|large] [--n N] [--steps N] [--seed N] [--corrupt]\n"
            "  --n N      %s\n"
            "  --steps N  %s\n"
            "  --seed N   chooses the input\n"
            "  --corrupt  damages the result, so that the check must fail\n",
            program->name, program->nCounts, program->stepsCount);
}

/// The value of the flag at `argument`, which points into the null-terminated argv.
static int parseNumber(const Program* program, char** argument, int least, int most) {
    const char* text = argument[1] ? argument[1] : "";
    char* end = NULL;
    errno = 0;
    const long value = strtol(text, &end, 10);
    if (errno != 0 || end == text || *end != '\0' || value < least || value > most) {
        fprintf(stderr, "%s: %s needs a whole number from %d to %d, not '%s'\n", program->name, argument[0], least,
                most, text);
        exit(kUsageStatus);
    }
    return (int)value;
}

Options parseOptions(const Program* program, int argc, char** argv) {
    Scale scale = program->tiny;
    Options options = {.seed = 1};
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "tiny") == 0) {
            scale = program->tiny;
        } else if (strcmp(argv[i], "small") == 0) {
            scale = program->small;
        } else if (strcmp(argv[i], "medium") == 0) {
            scale = program->medium;
        } else if (strcmp(argv[i], "large") == 0) {
            scale = program->large;
        } else if (strcmp(argv[i], "--n") == 0) {
            options.n = parseNumber(program, &argv[i++], kSmallestN, program->largestN);
        } else if (strcmp(argv[i], "--steps") == 0) {
            options.steps = parseNumber(program, &argv[i++], 1, kMostSteps);
        } else if (strcmp(argv[i], "--seed") == 0) {
            options.seed = (uint64_t)parseNumber(program, &argv[i++], 0, INT_MAX);
        } else if (strcmp(argv[i], "--corrupt") == 0) {
            options.corrupt = true;
        } else if (strcmp(argv[i], "--help") == 0) {
            printUsage(stdout, program);
            exit(EXIT_SUCCESS);
        } else {
            fprintf(stderr, "%s: unknown argument '%s'\n", program->name, argv[i]);
            printUsage(stderr, program);
            exit(kUsageStatus);
        }
    }
    if (options.n == 0)
        options.n = scale.n;
    if (options.steps == 0)
        options.steps = scale.steps;
    printf("%s: n %d, steps %d, seed %d\n", program->name, options.n, options.steps, (int)options.seed);
    return options;
}

static void* orExit(void* memory, size_t count, size_t size) {
    if (!memory) {
        fprintf(stderr, "out of memory for %zu items of %zu bytes\n", count, size);
        exit(kUsageStatus);
    }
    return memory;
}

void* allocate(size_t count, size_t size) {
    return orExit(count <= SIZE_MAX / size ? malloc(count * size) : NULL, count, size);
}

void* allocateZeroed(size_t count, size_t size) {
    return orExit(calloc(count, size), count, size);
}

double wallSeconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/// Not getrusage: its figure includes the memory of the process that started this one.
static void printPeakMemory(void) {
    FILE* status = fopen("/proc/self/status", "r");
    if (!status)
        return;
    const char label[] = "VmHWM:";
    char line[256];
    while (fgets(line, sizeof line, status))
        if (strncmp(line, label, strlen(label)) == 0)
            printf("peak memory: %ld bytes\n", 1024 * strtol(line + strlen(label), NULL, 10));
    fclose(status);
}

int report(size_t workingSetBytes, double kernelSeconds, double error, double tolerance) {
    const bool passed = error <= tolerance;
    printf("working set: %zu bytes\n", workingSetBytes);
    printPeakMemory();
    printf("kernel time: %.6f s\n", kernelSeconds);
    printf("check: %s (error %.3g, tolerance %.3g)\n", passed ? "passed" : "FAILED", error, tolerance);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
