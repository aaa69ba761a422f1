// usage: launches sound|racy|forks|long
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 1000 };

static double sound(double* wave) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum) // kernel: sound
    for (int i = 0; i < N; i++)
        sum += wave[i] = wave[i] + 1.0 / (i + 1);
#pragma omp parallel
    for (int step = 0; step < 3; step++) {
#pragma omp for nowait schedule(static) // kernel: team
        for (int i = 0; i < N; i++)
            wave[i] += step;
    }
    return sum + wave[N - 1];
}

// One chunk holds every iteration, so the CPU gives the prefix sum that the author meant.
static int racy(int* counts) {
#pragma omp parallel for schedule(dynamic, N) // kernel: racy
    for (int i = 1; i < N; i++)
        counts[i] = counts[i - 1] + 1;
    return counts[N - 1];
}

int main(int argc, char** argv) {
    const char* mode = argc > 1 ? argv[1] : "sound";
    double* wave = calloc(N, sizeof *wave);
    if (strcmp(mode, "racy") == 0) {
        printf("%d\n", racy(calloc(N, sizeof(int))) + racy(calloc(N, sizeof(int))));
    } else if (strcmp(mode, "forks") == 0) {
        for (int child = 0; child < 3; child++) {
            if (fork() == 0)
                _exit(sound(wave) < 0);
        }
        while (wait(NULL) > 0) {
        }
    } else if (strcmp(mode, "long") == 0) {
        for (const double start = omp_get_wtime(); omp_get_wtime() < start + 0.2;)
            sound(wave);
    } else {
#pragma omp parallel // kernel: bare
        __asm__ volatile("");
        printf("%.6f\n", sound(wave));
    }
    return 0;
}
