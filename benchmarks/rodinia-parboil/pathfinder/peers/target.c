#include "../../../common/target_support.h"
#include "../pathfinder.h"

static void descend(int columns, const unsigned char* wall, Tolls tolls, int* above, int* below, unsigned* totals) {
    const int fromLeft = tolls.fromLeft;
    const int fromRight = tolls.fromRight;
    for (int r = 0; r < kRows; r++) {
        const unsigned char* row = wall + (size_t)r * columns;
#pragma omp target teams distribute parallel for simd
        for (int c = 0; c < columns; c++) {
            int best = 0;
            if (r > 0) {
                best = above[c];
                if (c > 0 && above[c - 1] + fromLeft < best)
                    best = above[c - 1] + fromLeft;
                if (c < columns - 1 && above[c + 1] + fromRight < best)
                    best = above[c + 1] + fromRight;
            }
            if (r < kRows - 1)
                below[c] = row[c] + best;
            else
                totals[c] += row[c] + best;
        }
        int* const old = above;
        above = below;
        below = old;
    }
}

double solve(Course* course) {
    requireDevice();
    const int columns = course->columns;
    const size_t cells = (size_t)kRows * columns;
    const unsigned char* wall = course->wall;
    unsigned* totals = course->totals;
    int* costs = allocate(2 * (size_t)columns, sizeof(int));
    double seconds = 0;

#pragma omp target data map(to : wall[0 : cells]) map(alloc : costs[0 : 2 * columns]) map(tofrom : totals[0 : columns])
    {
        const double start = wallSeconds();
        for (int query = 0; query < course->queries; query++)
            descend(columns, wall, course->tolls[query], costs, costs + columns, totals);
        seconds = wallSeconds() - start;
    }

    free(costs);
    return seconds;
}
