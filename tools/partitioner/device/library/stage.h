/* Fetching and reading staged loads (stages.hpp), for a skeleton that has defined `stage_room`. All the arguments that
 * describe a load are constants once these are inlined.
 */
#ifndef AIRA_STAGE_H
#define AIRA_STAGE_H

#include "scalars.h"
#include "skeleton.h"
#include "stage_layout.h"

/* The position, among the block's, of one of a thread's own values. */
static inline uint32_t stage_position(uint32_t place, uint32_t along, uint32_t length, uint32_t thread) {
    return along ? place * 32 + thread % 32 : thread / 32 * length + place;
}

static inline char* stage_slot(uint32_t trip, uint32_t position, uint32_t room, uint32_t along, uint32_t length,
                               uint32_t bytes) {
    const uint32_t column = along ? position % 32 * length + position / 32 : position;
    return (char*)stage_room + room + trip * AIRA_STAGE_PITCH(along, length, bytes) + column * bytes;
}

/* One thread's part of the fetching. Past the loop's end, its last trip is fetched again. */
static inline void stage_share(const char* corner, int64_t position_bytes, int64_t trip_bytes, uint32_t by_trips,
                               uint32_t depth, uint32_t trips, uint32_t room, uint32_t along, uint32_t length,
                               uint32_t bytes, uint32_t thread) {
    const uint32_t stripes = AIRA_STAGE_POSITIONS(along, length) / 32;
    const uint32_t steps = stripes * depth / 8;
    uint64_t values[16]; /* for 128 positions and 32 trips */
#pragma unroll
    for (uint32_t step = 0; step < 2 * steps; ++step) { /* all the loads first, so that they are in flight together */
        const uint32_t number = step % steps;
        const uint32_t trip = by_trips ? thread % depth : thread / 32 + number / stripes * 8;
        const uint32_t position =
            by_trips ? thread / depth + number * (AIRA_BLOCK_THREADS / depth) : thread % 32 + number % stripes * 32;
        if (step < steps)
            values[number] =
                read_scalar(corner + (trip < trips ? trip : trips - 1) * trip_bytes + position * position_bytes, bytes);
        else
            write_scalar(stage_slot(trip, position, room, along, length, bytes), values[number], bytes);
    }
}

uint64_t aira_staged(uint32_t trip, uint32_t place, uint32_t room, uint32_t along, uint32_t length, uint32_t bytes,
                     uint32_t thread) {
    const char* first = stage_slot(trip, stage_position(0, along, length, thread), room, along, length, bytes);
    return read_scalar(first + place * bytes, bytes);
}

#endif
