/* The part of a device entry that is the same for every kernel. Each device has its own version, compiled to bitcode
 * when AIRA is built and inlined into every entry, where the function pointers and `words` are constants.
 */
#ifndef AIRA_SKELETON_H
#define AIRA_SKELETON_H

#include "byte_operation.h"
#include "lane_ways.h"

#include <aira/image.h>

#define AIRA_BLOCK_THREADS 256 /* at most */
#define AIRA_MAX_STATE_WORDS 256
#define AIRA_PARTIALS_OFFSET 64 /* the count of finished blocks comes first */

typedef uint32_t __attribute__((may_alias)) aira_word;
typedef const struct aira_launch_header* aira_parameters;

typedef void aira_item(aira_parameters, uint64_t item, aira_word* contribution, char* scratch);
typedef void aira_update(aira_parameters, aira_word* state);
typedef void aira_combine(aira_parameters, aira_word* into, const aira_word* from);

/* Runs this thread's items. `total` and `spare` each have room for a state of `words`. */
void aira_run(aira_parameters launch, uint64_t block, aira_item* item, aira_update* reset, aira_combine* combine,
              aira_update* commit, aira_word* total, aira_word* spare, uint32_t words);

static inline void aira_conclude(aira_parameters launch, aira_update* commit, aira_word* total, uint32_t words,
                                 aira_word* state) {
    if (launch->state == 0) {
        commit(launch, total);
        return;
    }
#pragma unroll
    for (uint32_t word = 0; word < words; ++word)
        state[word] = total[word];
}

/* The device's copy of the byte at a host address. */
char* aira_mirrored(aira_parameters launch, const void* host);

void aira_fence(void);

/* Zero, but anew at each call as far as the optimiser can tell. */
uint64_t aira_fresh_zero(void);
/* Has the value worked out by here, though only a later branch needs it. */
void aira_need(uint64_t value);

/* Runs `item` for this thread, which is one of `lanes`. `ways` are aira_lane_ways. */
void aira_lanes_item(aira_parameters launch, uint64_t number, aira_word* contribution, char* scratch, aira_item* item,
                     uint64_t lanes, uint32_t words, uint32_t ways);
/* How many lanes share an item, where the kernel asks for `wanted`. */
uint64_t aira_lanes_count(uint64_t wanted);
/* The trip that a lane runs in place of `trip`. */
uint64_t aira_lanes_trip(uint64_t trip, uint64_t trips);
/* Waits for the other lanes, and for their writes. */
void aira_lanes_wait(uint64_t lanes);
/* Folds the lanes' values, of which the low `bits` count, and gives each lane the result. */
typedef uint64_t aira_fold(uint64_t, uint64_t);
uint64_t aira_lanes_total(uint64_t value, uint32_t bits, uint64_t lanes, aira_fold* fold);

/* See stages.hpp. `corner` is the block's first position on the first of this round's `trips`, of at most `depth`. With
 * `by_trips`, neighbouring threads fetch neighbouring trips. The last five arguments are as in stage_layout.h.
 */
void aira_stage(const char* corner, int64_t position_bytes, int64_t trip_bytes, uint32_t by_trips, uint32_t depth,
                uint32_t trips, uint32_t room, uint32_t along, uint32_t length, uint32_t bytes, uint32_t thread);
void aira_stage_wait(void);
uint64_t aira_staged(uint32_t trip, uint32_t place, uint32_t room, uint32_t along, uint32_t length, uint32_t bytes,
                     uint32_t thread);

/* See sweeps.hpp. Runs one tile of `rows` by `columns` cells through all the steps. `item` takes an aira_cell. */
void aira_sweep(const struct aira_grids* grids, uint64_t block, aira_item* item, int32_t bytes, int32_t rows,
                int32_t columns, int32_t reach_rows, int32_t reach_columns, int32_t clamps);
/* What the last step left, `distance` cells from a slot of the tile. */
uint64_t aira_swept(const char* slot, int32_t distance, int32_t bytes);

/* See byte_sums.hpp. The four bytes at `row + 4 * word`, however it is aligned. Only aligned words that hold one of
 * them are read, and with `goes_on` one that holds the byte after them.
 */
uint32_t aira_four_bytes(const char* row, int64_t word, uint32_t goes_on);
/* `sum`, and the operation's results for the four pairs of bytes. */
uint32_t aira_add_bytes(enum aira_byte_operation operation, uint32_t a, uint32_t b, uint32_t sum);

/* See tallies.hpp. `amount` holds the bits of a value of that kind. */
enum aira_tally_kind { AIRA_TALLY_32, AIRA_TALLY_64, AIRA_TALLY_FLOAT, AIRA_TALLY_DOUBLE };
void aira_tallies_begin(void);
void aira_tally(int kind, void* address, uint64_t amount);
void aira_tallies_end(int kind);

static inline void aira_add_atomically(int kind, void* address, uint64_t amount) {
    if (kind == AIRA_TALLY_32)
        __atomic_fetch_add((uint32_t*)address, (uint32_t)amount, __ATOMIC_RELAXED);
    else if (kind == AIRA_TALLY_64)
        __atomic_fetch_add((uint64_t*)address, amount, __ATOMIC_RELAXED);
    else if (kind == AIRA_TALLY_FLOAT)
        __atomic_fetch_add((float*)address, __builtin_bit_cast(float, (uint32_t)amount), __ATOMIC_RELAXED);
    else
        __atomic_fetch_add((double*)address, __builtin_bit_cast(double, amount), __ATOMIC_RELAXED);
}

#endif
