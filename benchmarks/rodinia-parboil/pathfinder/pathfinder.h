/// The cheapest way down a wall to each cell of its last row, by dynamic programming. A path may start in any column
/// and moves straight down or diagonally; each query sets other tolls for the diagonal moves.
#pragma once

#include "../../common/harness.h"

enum { kRows = 32 };

typedef struct {
    int fromLeft, fromRight;
} Tolls;

typedef struct {
    int columns;
    unsigned char* wall; ///< kRows x columns: the cost of each cell.
    int queries;
    Tolls* tolls;
    unsigned* totals; ///< Zero on entry; each column's cheapest cost, summed over the queries.
} Course;

/// Returns the seconds spent on the queries.
double solve(Course* course);
