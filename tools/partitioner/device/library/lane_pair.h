/* The emulated device's lanes. Two of them share an item, on two stacks of one thread, and change places wherever they
 * would wait for each other. They take turns to go first, so a missing wait shows whichever of them it wrongs.
 */
#ifndef AIRA_LANE_PAIR_H
#define AIRA_LANE_PAIR_H

#include "skeleton.h"

#define SAVED_REGISTERS 6

static struct {
    uint32_t count;   /* of the lanes at work */
    uint32_t running; /* 0 for the lane that went first */
    uint32_t finished;
    void* parked; /* the other's stack pointer */
    uint64_t values[2];

    aira_item* item; /* and its arguments, for the lane that goes second */
    aira_parameters launch;
    uint64_t number;
    aira_word* contribution;
    char* scratch;
} pair;

static void* second_stack[1 << 20] __attribute__((aligned(16)));

__attribute__((naked, noinline)) static void swap_stacks(void** parked __attribute__((unused))) {
    __asm__("push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15; xchg %rsp, (%rdi);"
            "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx; ret");
}

static void change_places(void) {
    pair.running ^= 1;
    swap_stacks(&pair.parked);
}

/* Lanes that wait at different places would hang a GPU. */
__attribute__((noinline)) static void run_second_lane(void) {
    pair.item(pair.launch, pair.number, pair.contribution, pair.scratch);
    if (!pair.finished)
        __builtin_trap();
    change_places();
}

__attribute__((noinline)) static void run_pair(aira_parameters launch, uint64_t number, aira_word* contribution,
                                               char* scratch, aira_item* item, uint64_t lanes, uint32_t words,
                                               uint32_t ways) {
    const int needs_scratch = launch->scratch_stride != 0 && (ways & AIRA_LANES_SHARE_SCRATCH) == 0;
    pair.count = lanes > 1 && (ways & AIRA_LANES_REORDER) == 0 && (launch->blocks > 1 || !needs_scratch) ? 2 : 1;
    if (pair.count == 1) {
        item(launch, number, contribution, scratch);
        return;
    }
    aira_word unused[AIRA_MAX_STATE_WORDS];
    __builtin_memcpy(unused, contribution, words * sizeof(aira_word));
    char* const base = (char*)launch->scratch; /* No other block is running, so the scratch of any will do. */
    char* const borrowed = scratch == base ? base + launch->scratch_stride : base;
    const uint64_t first = (uint64_t)__builtin_parityll(number);

    void** top = second_stack + sizeof second_stack / sizeof *second_stack - 2;
    *top = (void*)run_second_lane;
    pair.parked = (void*)(top - SAVED_REGISTERS);
    pair.running = pair.finished = 0;
    pair.item = item;
    pair.launch = launch;
    pair.number = number + 1 - first;
    pair.contribution = first == 0 ? unused : contribution;
    pair.scratch = needs_scratch ? borrowed : scratch;
    item(launch, number + first, first == 0 ? contribution : unused, scratch);
    pair.finished = 1;
    change_places();
}

void aira_lanes_item(aira_parameters launch, uint64_t number, aira_word* contribution, char* scratch, aira_item* item,
                     uint64_t lanes, uint32_t words, uint32_t ways) {
    if ((number & (lanes - 1)) == 0)
        run_pair(launch, number, contribution, scratch, item, lanes, words, ways);
}

uint64_t aira_lanes_count(uint64_t wanted) {
    (void)wanted;
    return pair.count;
}

uint64_t aira_lanes_trip(uint64_t trip, uint64_t trips) {
    return trips - 1 - trip;
}

__attribute__((noinline)) void aira_lanes_wait(uint64_t lanes) {
    if (lanes == 1)
        return;
    if (pair.finished)
        __builtin_trap();
    change_places();
}

__attribute__((noinline)) uint64_t aira_lanes_total(uint64_t value, uint32_t bits, uint64_t lanes, aira_fold* fold) {
    (void)bits;
    if (lanes == 1)
        return value;
    pair.values[pair.running] = value;
    aira_lanes_wait(lanes);
    value = fold(value, pair.values[pair.running ^ 1]);
    aira_lanes_wait(lanes);
    return value;
}

#endif
