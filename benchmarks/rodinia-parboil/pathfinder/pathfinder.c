#include "pathfinder.h"

#include <stdlib.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))

enum { kImpassable = 1 << 28 };

/// `above` and `below` have an impassable cell before their first and after their last.
static void descend(int columns, const unsigned char* wall, Tolls tolls, int* above, int* below, unsigned* totals) {
#pragma omp parallel firstprivate(above, below, columns, tolls)
    {
#pragma omp for
        for (int c = 0; c < columns; c++)
            above[c] = wall[c];

        for (int r = 1; r < kRows; r++) {
            const unsigned char* row = wall + (size_t)r * columns;
#pragma omp for
            for (int c = 0; c < columns; c++) {
                const int diagonal = MIN(above[c - 1] + tolls.fromLeft, above[c + 1] + tolls.fromRight);
                below[c] = row[c] + MIN(above[c], diagonal);
            }
            int* const old = above;
            above = below;
            below = old;
        }

#pragma omp for nowait
        for (int c = 0; c < columns; c++)
            totals[c] += above[c];
    }
}

double solve(Course* course) {
    const int columns = course->columns;
    int* first = allocate(columns + 2, sizeof(int));
    int* second = allocate(columns + 2, sizeof(int));
    first[0] = first[columns + 1] = second[0] = second[columns + 1] = kImpassable;

    const double start = wallSeconds();
    for (int query = 0; query < course->queries; query++)
        descend(columns, course->wall, course->tolls[query], first + 1, second + 1, course->totals);
    const double seconds = wallSeconds() - start;

    free(first);
    free(second);
    return seconds;
}
