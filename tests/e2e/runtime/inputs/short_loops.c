/// Regions of as many short loops as the argument says, 60,000 loops in all.
#include <stdio.h>
#include <stdlib.h>

enum { kCells = 2000, kLoops = 60000 };
static int cells[kCells];

int main(int argc, char** argv) {
    const int each = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1;
    for (int region = 0; region < kLoops / each; region++) {
#pragma omp parallel
        for (int loop = 0; loop < each; loop++) {
#pragma omp for nowait schedule(static)
            for (int i = 0; i < kCells; i++)
                cells[i] += cells[i] % 3 + 1;
        }
    }
    printf("%d\n", cells[1]);
    return 0;
}
