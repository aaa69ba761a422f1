/* The work on one cell of a fused sweep (sweeps.hpp), for a skeleton that has defined `sweep_room`. The shape is
 * constant once these are inlined.
 *
 * Every cell of a tile is worked out at every step, so that there are no branches. What is wrong spreads inwards from
 * the tile's edges by the reach at each step, and is never stored. A cell outside the grids borrows the indices of the
 * nearest inside, and afterwards takes the value that the program keeps there; or with clamps, that nearest cell's.
 */
#ifndef AIRA_SWEEP_H
#define AIRA_SWEEP_H

#include "scalars.h"
#include "skeleton.h"
#include "sweep_layout.h"

struct sweep_tile {
    const struct aira_grids* grids;
    char* from;
    char* to;
    int32_t bytes, rows, columns, reach_rows, reach_columns, clamps;
    int32_t top, left;
    int inside; /* all its cells are in the grids */
};

static inline char* sweep_slot(const struct sweep_tile* tile, int32_t row, int32_t column) {
    return (char*)sweep_room + (AIRA_TILE_MARGIN + row * tile->columns + column) * tile->bytes;
}

uint64_t aira_swept(const char* slot, int32_t distance, int32_t bytes) {
    return read_scalar(slot + distance * bytes, bytes);
}

/* The last tile comes first, since those at the edges take longest. */
static inline void sweep_place(struct sweep_tile* tile, uint32_t block) {
    const struct aira_grids* grids = tile->grids;
    const uint32_t number = (block > 0 ? block : (uint32_t)grids->tiles) - 1;
    const uint32_t down = tile->rows > 1 ? number / (uint32_t)grids->tiles_across : 0;
    const int32_t above = grids->steps * tile->reach_rows;
    const int32_t beside = grids->steps * tile->reach_columns;
    tile->top = (int32_t)down * (tile->rows - 2 * above) - above;
    tile->left = (int32_t)(number - down * (uint32_t)grids->tiles_across) * (tile->columns - 2 * beside) - beside;
    tile->inside = tile->top >= 0 && tile->left >= 0 && tile->top + tile->rows <= grids->rows &&
                   tile->left + tile->columns <= grids->columns;
}

/* Whether a cell is in the grids, or with a `margin` of 1 within reach of them. Its place counts from the tile's
 * corner. */
static inline int sweep_holds(const struct sweep_tile* tile, int32_t row, int32_t column, int32_t margin) {
    const uint32_t above = (uint32_t)(margin * tile->reach_rows);
    const uint32_t beside = (uint32_t)(margin * tile->reach_columns);
    return (tile->rows == 1 || (uint32_t)(tile->top + row) + above < (uint32_t)tile->grids->rows + 2 * above) &&
           (uint32_t)(tile->left + column) + beside < (uint32_t)tile->grids->columns + 2 * beside;
}

static inline int64_t sweep_offset(const struct sweep_tile* tile, int32_t row, int32_t column) {
    return (tile->rows > 1 ? (tile->top + row) * tile->grids->pitch : 0) + (int64_t)(tile->left + column) * tile->bytes;
}

static inline uint32_t sweep_clamp(int32_t index, int32_t count) {
    const int32_t least = index > 0 ? index : 0;
    return (uint32_t)(least < count - 1 ? least : count - 1);
}

/* Before `step`, gives a cell outside the grids the value that it has in the one which that step reads. */
static inline void sweep_restore(const struct sweep_tile* tile, int32_t step, int32_t row, int32_t column) {
    if (sweep_holds(tile, row, column, 0) || !sweep_holds(tile, row, column, 1))
        return;
    const int64_t offset = sweep_offset(tile, row, column);
    char* slot = sweep_slot(tile, row, column);
    if (tile->clamps) {
        const int32_t near_row = (int32_t)sweep_clamp(tile->top + row, tile->grids->rows) - tile->top;
        const int32_t near_column = (int32_t)sweep_clamp(tile->left + column, tile->grids->columns) - tile->left;
        write_scalar(slot, read_scalar(sweep_slot(tile, near_row, near_column), tile->bytes), tile->bytes);
    } else if (offset >= tile->grids->lowest && offset <= tile->grids->highest) {
        write_scalar(slot, read_scalar((step % 2 == 0 ? tile->from : tile->to) + offset, tile->bytes), tile->bytes);
    }
}

/* The value that a cell has at first. One outside the grids gets that of the nearest inside. */
static inline uint64_t sweep_first(const struct sweep_tile* tile, int32_t row, int32_t column) {
    const int64_t down = tile->rows > 1 ? sweep_clamp(tile->top + row, tile->grids->rows) * tile->grids->pitch : 0;
    const int64_t across = (int64_t)sweep_clamp(tile->left + column, tile->grids->columns) * tile->bytes;
    return read_scalar(tile->from + down + across, tile->bytes);
}

static inline uint64_t sweep_compute(const struct sweep_tile* tile, aira_item* item, int32_t step, int32_t row,
                                     int32_t column, const char* slot) {
    struct aira_cell cell = {0, sweep_clamp(tile->top + row, tile->grids->rows),
                             sweep_clamp(tile->left + column, tile->grids->columns), slot};
    item((aira_parameters)((const char*)(tile->grids + 1) + step * tile->grids->step_bytes), 0, (aira_word*)&cell, 0);
    return cell.value;
}

static inline void sweep_store(const struct sweep_tile* tile, int32_t row, int32_t column, uint64_t value) {
    const int32_t above = tile->grids->steps * tile->reach_rows;
    const int32_t beside = tile->grids->steps * tile->reach_columns;
    if (row >= above && row < tile->rows - above && column >= beside && column < tile->columns - beside &&
        sweep_holds(tile, row, column, 0))
        write_scalar(tile->to + sweep_offset(tile, row, column), value, tile->bytes);
}

#endif
