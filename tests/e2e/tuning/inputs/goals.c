/* Takes each argument for a goal in turn, and launches for 0.6 s under it. */
#include <aira/aira.h>
#include <omp.h>
#include <stdio.h>

enum { N = 1 << 18 };
static int values[N];

int main(int argc, char** argv) {
    long launches = 0;
    for (int phase = argc > 1; phase < argc; phase++) {
        const char* problem = phase > 0 ? aira_set_goal(argv[phase]) : NULL;
        if (problem)
            puts(problem);
        for (const double end = omp_get_wtime() + 0.6; omp_get_wtime() < end; launches++) {
#pragma omp parallel for
            for (int i = 0; i < N; i++)
                values[i] += i % 2;
        }
    }
    return values[1] != launches;
}
