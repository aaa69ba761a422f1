/* The emulated device: a block is one thread, which runs its items last to first. */
#include "lane_pair.h"
#include "skeleton.h"
#include "stage_layout.h"
#include "sweep_layout.h"

static uint64_t stage_room[AIRA_STAGE_BYTES / 8];
static uint64_t sweep_room[AIRA_TILE_BYTES / 8 + 2 * AIRA_TILE_MARGIN];

#include "stage.h"
#include "sweep.h"

void aira_run(aira_parameters launch, uint64_t block, aira_item* item, aira_update* reset, aira_combine* combine,
              aira_update* commit, aira_word* total, aira_word* spare, uint32_t words) {
    char* scratch = (char*)launch->scratch + block * launch->scratch_stride;
    reset(launch, total);
    for (uint64_t round = (launch->items + launch->blocks - 1 - block) / launch->blocks; round-- > 0;) {
        reset(launch, spare);
        item(launch, round * launch->blocks + block, spare, scratch);
        combine(launch, total, spare);
    }
    if (words == 0)
        return;

    aira_word* finished = (aira_word*)launch->partials;
    aira_word* partials = (aira_word*)(launch->partials + AIRA_PARTIALS_OFFSET);
    __builtin_memcpy(partials + block * words, total, words * sizeof(aira_word));
    if (__atomic_add_fetch(finished, 1, __ATOMIC_ACQ_REL) != launch->blocks)
        return;
    *finished = 0;
    reset(launch, total);
    for (uint64_t other = 0; other < launch->blocks; ++other) {
        __builtin_memcpy(spare, partials + other * words, words * sizeof(aira_word));
        combine(launch, total, spare);
    }
    aira_conclude(launch, commit, total, words, (aira_word*)launch->state);
}

char* aira_mirrored(aira_parameters launch, const void* host) {
    return (char*)launch->mirror + ((uint64_t)host & launch->mirror_mask);
}

void aira_fence(void) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

uint64_t aira_fresh_zero(void) {
    return 0;
}

void aira_need(uint64_t value) {
    (void)value;
}

/* It reads the words that a GPU would. */
uint32_t aira_four_bytes(const char* row, int64_t word, uint32_t goes_on) {
    const uint64_t odd = (uint64_t)row % 4;
    const volatile aira_word* aligned = (const aira_word*)(row - odd) + word;
    const uint64_t high = goes_on || odd != 0 ? aligned[1] : 0;
    return (uint32_t)((high << 32 | aligned[0]) >> 8 * odd);
}

__attribute__((noinline)) uint32_t aira_add_bytes(enum aira_byte_operation operation, uint32_t a, uint32_t b,
                                                  uint32_t sum) {
    for (int shift = 0; shift < 32; shift += 8) {
        const int left = operation == AIRA_SIGNED_BYTE_PRODUCTS ? (int8_t)(a >> shift) : (uint8_t)(a >> shift);
        const int right = operation == AIRA_SIGNED_BYTE_PRODUCTS ? (int8_t)(b >> shift) : (uint8_t)(b >> shift);
        sum += (uint32_t)(operation == AIRA_BYTE_DIFFERENCES ? __builtin_abs(left - right) : left * right);
    }
    return sum;
}

void aira_tallies_begin(void) {}

void aira_tally(int kind, void* address, uint64_t amount) {
    aira_add_atomically(kind, address, amount);
}

void aira_tallies_end(int kind) {
    (void)kind;
}

/* A thread has no others beside it, and fetches its own values. Now and then one does the whole block's fetching
 * instead, as a GPU would, so that this is tested too.
 */
__attribute__((noinline)) void aira_stage(const char* corner, int64_t position_bytes, int64_t trip_bytes,
                                          uint32_t by_trips, uint32_t depth, uint32_t trips, uint32_t room,
                                          uint32_t along, uint32_t length, uint32_t bytes, uint32_t thread) {
    static uint32_t calls;
    if (calls++ % 61 == 0) {
        for (uint32_t other = 0; other < AIRA_BLOCK_THREADS; ++other)
            stage_share(corner, position_bytes, trip_bytes, by_trips, depth, trips, room, along, length, bytes, other);
        return;
    }
    for (uint32_t place = 0; place < length; ++place) {
        const uint32_t position = stage_position(place, along, length, thread);
        for (uint32_t trip = 0; trip < trips; ++trip)
            write_scalar(stage_slot(trip, position, room, along, length, bytes),
                         read_scalar(corner + trip * trip_bytes + position * position_bytes, bytes), bytes);
    }
}

void aira_stage_wait(void) {}

void aira_sweep(const struct aira_grids* grids, uint64_t block, aira_item* item, int32_t bytes, int32_t rows,
                int32_t columns, int32_t reach_rows, int32_t reach_columns, int32_t clamps) {
    static uint64_t values[AIRA_TILE_CELLS];
    struct sweep_tile tile = {grids,      (char*)grids->from, (char*)grids->to, bytes, rows, columns,
                              reach_rows, reach_columns,      clamps,           0,     0,    0};
    sweep_place(&tile, (uint32_t)block);
    const int32_t count = rows * columns;
    for (int32_t cell = 0; cell < count; ++cell)
        values[cell] = sweep_first(&tile, cell / columns, cell % columns);
    for (int32_t step = 0; step < grids->steps; ++step) {
        for (int32_t cell = 0; cell < count; ++cell)
            write_scalar(sweep_slot(&tile, 0, cell), values[cell], bytes);
        for (int32_t cell = 0; cell < count && !tile.inside; ++cell)
            sweep_restore(&tile, step, cell / columns, cell % columns);
        for (int32_t cell = 0; cell < count; ++cell)
            values[cell] = sweep_compute(&tile, item, step, cell / columns, cell % columns, sweep_slot(&tile, 0, cell));
    }
    for (int32_t cell = 0; cell < count; ++cell)
        sweep_store(&tile, cell / columns, cell % columns, values[cell]);
}
