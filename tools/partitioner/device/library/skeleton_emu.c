/* The emulated device: a block is one thread, which runs its items last to first. */
#include "skeleton.h"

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

uint64_t aira_lanes_count(uint64_t wanted) {
    return wanted != 0;
}

uint64_t aira_lanes_trip(uint64_t trip, uint64_t trips) {
    return trips - 1 - trip;
}

void aira_lanes_wait(uint64_t lanes) {
    (void)lanes;
}

uint64_t aira_lanes_swap32(uint64_t value, uint64_t distance, uint64_t lanes) {
    return aira_lanes_swap64(value, distance, lanes);
}

uint64_t aira_lanes_swap64(uint64_t value, uint64_t distance, uint64_t lanes) {
    (void)distance;
    (void)lanes;
    return value;
}

void aira_tallies_begin(void) {}

void aira_tally(int kind, void* address, uint64_t amount) {
    aira_add_atomically(kind, address, amount);
}

void aira_tallies_end(int kind) {
    (void)kind;
}
