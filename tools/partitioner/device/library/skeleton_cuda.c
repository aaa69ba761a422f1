/* CUDA: threads stride over the items. Contributions are combined within a warp, then a block, and at last by the
 * block that finishes last, always in the same order for the same grid.
 */
#include "skeleton.h"
#include "stage_layout.h"
#include "sweep_layout.h"

#define WARP 32
#define WARPS (AIRA_BLOCK_THREADS / WARP)
#define TALLIES 2048
#define ALL_LANES 0xffffffffU
#define GLOBAL __attribute__((address_space(1)))
#define SHARED __attribute__((address_space(3), loader_uninitialized))

static SHARED aira_word warp_totals[WARPS * AIRA_MAX_STATE_WORDS];
static SHARED uint64_t exchange[AIRA_BLOCK_THREADS];
static SHARED uint64_t tallied[TALLIES]; /* the address that each tally is for, or 0 */
static SHARED uint64_t tallies[TALLIES];
static SHARED uint64_t stage_room[AIRA_STAGE_BYTES / 8] __attribute__((aligned(16)));
static SHARED uint64_t sweep_room[AIRA_TILE_BYTES / 8 + 2 * AIRA_TILE_MARGIN];

#include "stage.h"
#include "sweep.h"

static char* device_address(uint64_t address) {
    return (char*)(GLOBAL char*)address;
}

static uint32_t thread_in_block(void) {
    return (uint32_t)__nvvm_read_ptx_sreg_tid_x();
}

static uint32_t block_threads(void) {
    return (uint32_t)__nvvm_read_ptx_sreg_ntid_x();
}

/* Leaves in lane 0 the total of the first `lanes` lanes. */
static void combine_warp(aira_parameters launch, aira_combine* combine, aira_word* total, aira_word* spare,
                         uint32_t words, int lanes) {
#pragma nounroll
    for (int distance = lanes / 2; distance > 0; distance /= 2) {
#pragma unroll
        for (uint32_t word = 0; word < words; ++word)
            spare[word] = (aira_word)__nvvm_shfl_sync_down_i32(ALL_LANES, (int)total[word], distance, WARP - 1);
        combine(launch, total, spare);
    }
}

/* Leaves the block's total in thread 0. */
static void combine_block(aira_parameters launch, aira_combine* combine, aira_word* total, aira_word* spare,
                          uint32_t words) {
    const uint32_t thread = thread_in_block();
    combine_warp(launch, combine, total, spare, words, WARP);
    if (thread % WARP == 0) {
#pragma unroll
        for (uint32_t word = 0; word < words; ++word)
            warp_totals[word * WARPS + thread / WARP] = total[word];
    }
    __syncthreads();
    if (thread < WARP) {
#pragma unroll
        for (uint32_t word = 0; word < words; ++word)
            total[word] = warp_totals[word * WARPS + (thread & (block_threads() / WARP - 1))];
        combine_warp(launch, combine, total, spare, words, (int)(block_threads() / WARP));
    }
}

void aira_run(aira_parameters launch, uint64_t block, aira_item* item, aira_update* reset, aira_combine* combine,
              aira_update* commit, aira_word* total, aira_word* spare, uint32_t words) {
    const uint32_t thread = thread_in_block();
    const uint64_t place = block * block_threads() + thread;
    char* scratch = device_address(launch->scratch) + (place >> launch->scratch_shift) * launch->scratch_stride;
    uint64_t number = launch->first + block * launch->block_step + thread;
    /* Going backwards, a thread that has no item among the last ones begins with its second. */
    if (words == 0 && __builtin_expect(number >= launch->items, 0))
        number += launch->stride + aira_fresh_zero();
    reset(launch, total);
#pragma nounroll
    for (; number < launch->items; number += launch->stride) {
        reset(launch, spare);
        item(launch, number, spare, scratch);
        combine(launch, total, spare);
    }
    if (words == 0)
        return;

    unsigned* finished = (unsigned*)device_address(launch->partials);
    volatile aira_word* partials = (aira_word*)device_address(launch->partials + AIRA_PARTIALS_OFFSET);
    int last = 0;
    combine_block(launch, combine, total, spare, words);
    if (thread == 0) {
#pragma unroll
        for (uint32_t word = 0; word < words; ++word)
            partials[block * words + word] = total[word];
        aira_fence();
        last = __nvvm_atom_inc_gen_ui(finished, (unsigned)launch->blocks - 1) == launch->blocks - 1; /* wraps to 0 */
        aira_fence();
    }
    if (!__nvvm_bar0_or(last))
        return;
    reset(launch, total);
#pragma nounroll
    for (uint64_t other = thread; other < launch->blocks; other += block_threads()) {
#pragma unroll
        for (uint32_t word = 0; word < words; ++word)
            spare[word] = partials[other * words + word];
        combine(launch, total, spare);
    }
    combine_block(launch, combine, total, spare, words);
    if (thread == 0)
        aira_conclude(launch, commit, total, words, (aira_word*)device_address(launch->state));
}

char* aira_mirrored(aira_parameters launch, const void* host) {
    return device_address(launch->mirror) + ((uint64_t)host & launch->mirror_mask);
}

void aira_fence(void) {
    __nvvm_membar_gl();
}

uint64_t aira_fresh_zero(void) {
    uint64_t zero = 0;
    __asm__ volatile("" : "+l"(zero));
    return zero;
}

void aira_need(uint64_t value) {
    __asm__ volatile("" : : "l"(value));
}

void aira_lanes_item(aira_parameters launch, uint64_t number, aira_word* contribution, char* scratch, aira_item* item,
                     uint64_t lanes, uint32_t words, uint32_t ways) {
    (void)lanes;
    (void)words;
    (void)ways;
    item(launch, number, contribution, scratch);
}

uint64_t aira_lanes_count(uint64_t wanted) {
    return wanted;
}

uint64_t aira_lanes_trip(uint64_t trip, uint64_t trips) {
    (void)trips;
    return trip;
}

static uint32_t lanes_mask(uint64_t lanes) {
    return lanes >= WARP ? ALL_LANES : ((1U << lanes) - 1) << (thread_in_block() % WARP & ~(uint32_t)(lanes - 1));
}

void aira_lanes_wait(uint64_t lanes) {
    if (lanes > WARP)
        __syncthreads();
    else if (lanes == WARP || __nvvm_activemask() == ALL_LANES)
        __nvvm_bar_warp_sync(ALL_LANES);
    else
        __nvvm_bar_warp_sync(lanes_mask(lanes));
}

/* The value of the thread whose number differs from this one's in the bit `distance`. */
static uint64_t swap_in_warp(uint32_t mask, uint64_t value, uint32_t bits, uint32_t distance) {
    const uint64_t low = (uint32_t)__nvvm_shfl_sync_bfly_i32(mask, (int)value, (int)distance, WARP - 1);
    return bits <= 32
               ? low
               : low | (uint64_t)__nvvm_shfl_sync_bfly_i32(mask, (int)(value >> 32), (int)distance, WARP - 1) << 32;
}

static uint64_t swap_in_block(uint64_t value, uint32_t distance) {
    __syncthreads();
    exchange[thread_in_block()] = value;
    __syncthreads();
    return exchange[thread_in_block() ^ distance];
}

uint64_t aira_lanes_total(uint64_t value, uint32_t bits, uint64_t lanes, aira_fold* fold) {
    const uint32_t count = (uint32_t)lanes;
    /* A mask that is no constant is checked at each shuffle, which costs more than the shuffle. Mostly the whole warp
     * gets here together, and needs none. The order of the folds is the same either way.
     */
    if (count >= WARP || __nvvm_activemask() == ALL_LANES) {
#pragma unroll
        for (uint32_t distance = 1; distance < WARP; distance *= 2) {
            if (distance < count)
                value = fold(value, swap_in_warp(ALL_LANES, value, bits, distance));
        }
    } else {
#pragma nounroll
        for (uint32_t distance = 1; distance < count; distance *= 2)
            value = fold(value, swap_in_warp(lanes_mask(lanes), value, bits, distance));
    }
#pragma nounroll
    for (uint32_t distance = WARP; distance < count; distance *= 2)
        value = fold(value, swap_in_block(value, distance));
    return value;
}

/* As assembly, so that equal loads merge and the last needs no branch. */
uint32_t aira_four_bytes(const char* row, int64_t word, uint32_t goes_on) {
    const uint64_t start = (uint64_t)(const GLOBAL char*)row;
    const uint64_t aligned = (start & ~3ULL) + 4 * word;
    uint32_t low = 0;
    uint32_t high = 0;
    __asm__("ld.global.nc.u32 %0, [%1];" : "=r"(low) : "l"(aligned));
    if (goes_on)
        __asm__("ld.global.nc.u32 %0, [%1];" : "=r"(high) : "l"(aligned + 4));
    else
        __asm__("{ .reg .pred odd; setp.ne.u32 odd, %2, 0; @odd ld.global.nc.u32 %0, [%1]; }"
                : "=r"(high)
                : "l"(aligned + 4), "r"((uint32_t)start & 3));
    __asm__("prmt.b32.f4e %0, %0, %1, %2;" : "+r"(low) : "r"(high), "r"((uint32_t)start));
    return low;
}

uint32_t aira_add_bytes(enum aira_byte_operation operation, uint32_t a, uint32_t b, uint32_t sum) {
    if (operation == AIRA_BYTE_DIFFERENCES)
        __asm__("vabsdiff4.u32.u32.u32.add %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    else if (operation == AIRA_BYTE_PRODUCTS)
        __asm__("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    else
        __asm__("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    return sum;
}

void aira_tallies_begin(void) {
#pragma nounroll
    for (uint32_t place = thread_in_block(); place < TALLIES; place += block_threads()) {
        tallied[place] = 0;
        tallies[place] = 0;
    }
    __syncthreads();
}

static uint32_t tally_bytes(int kind) {
    return kind == AIRA_TALLY_32 || kind == AIRA_TALLY_FLOAT ? 4 : 8;
}

/* Narrow tallies lie side by side, so that they use all of the memory's banks. */
static void* tally_at(int kind, uint32_t place) {
    return (char*)tallies + place * tally_bytes(kind);
}

void aira_tally(int kind, void* address, uint64_t amount) {
    const uint32_t place = (uint64_t)address / tally_bytes(kind) % TALLIES;
    uint64_t owner = ((volatile uint64_t*)tallied)[place];
    if (owner == 0 && __atomic_compare_exchange_n((uint64_t*)tallied + place, &owner, (uint64_t)address, 0,
                                                  __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        owner = (uint64_t)address;
    if (owner == (uint64_t)address)
        aira_add_atomically(kind, tally_at(kind, place), amount);
    else
        aira_add_atomically(kind, address, amount);
}

void aira_tallies_end(int kind) {
    __syncthreads();
#pragma nounroll
    for (uint32_t place = thread_in_block(); place < TALLIES; place += block_threads()) {
        const void* tally = tally_at(kind, place);
        if (tallied[place] != 0)
            aira_add_atomically(kind, device_address(tallied[place]),
                                tally_bytes(kind) == 4 ? *(const aira_word*)tally : *(const uint64_t*)tally);
    }
}

void aira_stage(const char* corner, int64_t position_bytes, int64_t trip_bytes, uint32_t by_trips, uint32_t depth,
                uint32_t trips, uint32_t room, uint32_t along, uint32_t length, uint32_t bytes, uint32_t thread) {
    stage_share(corner, position_bytes, trip_bytes, by_trips, depth, trips, room, along, length, bytes, thread);
}

void aira_stage_wait(void) {
    __syncthreads();
}

/* A thread's cells lie one above another, so that it reads the values between them once. Without rows, they are a
 * block apart.
 */
void aira_sweep(const struct aira_grids* grids, uint64_t block, aira_item* item, int32_t bytes, int32_t rows,
                int32_t columns, int32_t reach_rows, int32_t reach_columns, int32_t clamps) {
    struct sweep_tile tile = {grids,
                              device_address(grids->from),
                              device_address(grids->to),
                              bytes,
                              rows,
                              columns,
                              reach_rows,
                              reach_columns,
                              clamps,
                              0,
                              0,
                              0};
    sweep_place(&tile, (uint32_t)block);
    const int32_t count = rows * columns / AIRA_BLOCK_THREADS;
    const int32_t down = rows > 1;
    const int32_t across = rows > 1 ? 0 : AIRA_BLOCK_THREADS;
    const int32_t row = (int32_t)(thread_in_block() / (uint32_t)columns) * count;
    const int32_t column = (int32_t)(thread_in_block() % (uint32_t)columns);
    char* const slot = sweep_slot(&tile, row, column);
    const int32_t apart = (down * columns + across) * bytes;

    uint64_t values[AIRA_TILE_CELLS / AIRA_BLOCK_THREADS];
#pragma unroll
    for (int32_t own = 0; own < count; ++own)
        values[own] = sweep_first(&tile, row + own * down, column + own * across);
#pragma nounroll
    for (int32_t step = 0; step < grids->steps; ++step) {
        __syncthreads();
#pragma unroll
        for (int32_t own = 0; own < count; ++own)
            write_scalar(slot + own * apart, values[own], bytes);
        if (clamps && !tile.inside)
            __syncthreads();
#pragma nounroll
        for (int32_t own = 0; own < count && !tile.inside; ++own)
            sweep_restore(&tile, step, row + own * down, column + own * across);
        __syncthreads();
#pragma unroll
        for (int32_t own = 0; own < count; ++own)
            values[own] = sweep_compute(&tile, item, step, row + own * down, column + own * across, slot + own * apart);
    }
#pragma unroll
    for (int32_t own = 0; own < count; ++own)
        sweep_store(&tile, row + own * down, column + own * across, values[own]);
}
