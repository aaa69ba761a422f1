/* What the compiler and the skeletons agree on for fused sweeps (sweeps.hpp). */
#ifndef AIRA_SWEEP_LAYOUT_H
#define AIRA_SWEEP_LAYOUT_H

#include <stdint.h>

enum {
    AIRA_TILE_BYTES = 16384, /* at most, as are the next two */
    AIRA_TILE_CELLS = 4096,
    AIRA_TILE_MARGIN = 2 * 64 + 8, /* cells from one to the furthest that it reads */
    AIRA_TILE_WIDTH = 64,          /* where there are rows */
    AIRA_TILE_LENGTH = 2048        /* where there are none */
};

/* What an item has in place of its number and its contribution. */
struct aira_cell {
    uint64_t value; /* which the item sets */
    uint32_t row, column;
    const char* slot; /* in the tile */
};

#endif
