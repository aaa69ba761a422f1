/// A column's result depends only on the columns within kRows of it, so the check can repeat every query on a few
/// narrow windows of the wall.
#include "pathfinder.h"

#include <string.h>

static const Program kProgram = {.name = "pathfinder",
                                 .nCounts = "columns",
                                 .stepsCount = "queries",
                                 .largestN = 1 << 28,
                                 .tiny = {3000, 3},
                                 .small = {250000, 420},
                                 .medium = {1000000, 1100},
                                 .large = {4000000, 2400}};

enum { kWindows = 6, kReach = 32, kSpan = 2 * (kReach + kRows), kHighestToll = 64 };

static int smaller(int a, int b) {
    return a < b ? a : b;
}

static int larger(int a, int b) {
    return a > b ? a : b;
}

/// Adds to `totals` the costs on a wall made only of the `width` columns from `first`.
static void addCosts(const Course* course, Tolls tolls, int first, int width, unsigned* totals) {
    int costs[kSpan] = {0};
    for (int r = 0; r < kRows; r++) {
        int best[kSpan];
        memcpy(best, costs, sizeof best);
        for (int c = 1; c < width; c++)
            best[c] = smaller(best[c], costs[c - 1] + tolls.fromLeft);
        for (int c = 0; c < width - 1; c++)
            best[c] = smaller(best[c], costs[c + 1] + tolls.fromRight);
        for (int c = 0; c < width; c++)
            costs[c] = best[c] + course->wall[(size_t)r * course->columns + first + c];
    }
    for (int c = 0; c < width; c++)
        totals[c] += costs[c];
}

static int mistakesAround(const Course* course, int centre) {
    const int first = larger(centre - kSpan / 2, 0);
    const int width = smaller(centre + kSpan / 2, course->columns) - first;
    unsigned totals[kSpan] = {0};
    for (int query = 0; query < course->queries; query++)
        addCosts(course, course->tolls[query], first, width, totals);
    int mistakes = 0;
    for (int c = larger(centre - kReach, 0); c < smaller(centre + kReach, course->columns); c++)
        mistakes += course->totals[c] != totals[c - first];
    return mistakes;
}

int main(int argc, char** argv) {
    const Options options = parseOptions(&kProgram, argc, argv);
    const size_t cells = (size_t)kRows * options.n;
    Random random = {options.seed};
    Course course = {.columns = options.n,
                     .wall = allocate(cells, 1),
                     .queries = options.steps,
                     .tolls = allocate(options.steps, sizeof(Tolls)),
                     .totals = allocateZeroed(options.n, sizeof(unsigned))};
    for (size_t cell = 0; cell < cells; cell += sizeof(uint64_t)) {
        const uint64_t bits = randomBits(&random);
        memcpy(&course.wall[cell], &bits, sizeof bits);
    }
    for (int query = 0; query < course.queries; query++) {
        course.tolls[query].fromLeft = randomBelow(&random, kHighestToll);
        course.tolls[query].fromRight = randomBelow(&random, kHighestToll);
    }

    const double seconds = solve(&course);

    if (options.corrupt)
        course.totals[options.n - 2] += 1;
    int mistakes = 0;
    for (int window = 0; window < kWindows; window++)
        mistakes += mistakesAround(&course, sampleIndex(&random, window, options.n));
    return report(cells + 3 * sizeof(int) * options.n, seconds, mistakes, 0);
}
