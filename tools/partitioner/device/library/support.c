/* Helpers for kernels that need nothing from any particular device. */
#include <stdint.h>

/* ---- The static schedule: without a chunk size, the first `total % team` threads take one iteration more ---- */

uint64_t aira_owner(uint64_t iteration, uint64_t total, uint64_t team, uint64_t chunk) {
    if (chunk != 0)
        return iteration / chunk % team;
    const uint64_t share = total / team;
    const uint64_t longer = total % team * (share + 1);
    return iteration < longer ? iteration / (share + 1) : total % team + (iteration - longer) / share;
}

uint64_t aira_is_owners_last(uint64_t iteration, uint64_t total, uint64_t team, uint64_t chunk) {
    if (iteration + 1 == total)
        return 1;
    if (chunk != 0)
        return (iteration + 1) % chunk == 0 && iteration + 1 + (team - 1) * chunk >= total;
    return aira_owner(iteration + 1, total, team, 0) != aira_owner(iteration, total, team, 0);
}

/* ---- What an iteration has written of a private array: three runs of bytes, and never more than the truth ---- */

#define RUNS 3

struct aira_written {
    struct {
        int64_t begin, end;
    } runs[RUNS];
};

uint64_t aira_note_write(struct aira_written* written, int64_t begin, int64_t end) {
    int placed = 0;
#pragma unroll
    for (int run = 0; run < RUNS; ++run) {
        const int64_t from = written->runs[run].begin;
        const int64_t to = written->runs[run].end;
        const int touches = from != to && begin <= to && end >= from;
        if (touches) { /* carried on to the next runs, so that one which a write joins up ends as the whole */
            begin = from < begin ? from : begin;
            end = to > end ? to : end;
        }
        if (touches || (from == to && !placed)) {
            written->runs[run].begin = begin;
            written->runs[run].end = end;
            placed = 1;
        }
    }
    return 1;
}

uint64_t aira_was_written(const struct aira_written* written, int64_t begin, int64_t end) {
    uint64_t found = begin == end;
#pragma unroll
    for (int run = 0; run < RUNS; ++run)
        found |= (written->runs[run].begin <= begin) & (end <= written->runs[run].end);
    return found;
}

/* ---- Transactions: see transactions.hpp. A version is odd while its holder writes ---- */

uint64_t aira_version;

void aira_transaction_begin(uint64_t* seen) {
    do
        *seen = __atomic_load_n(&aira_version, __ATOMIC_RELAXED);
    while (*seen % 2 != 0);
    (void)__atomic_load_n(&aira_version, __ATOMIC_ACQUIRE);
}

uint64_t aira_transaction_lock(uint64_t* seen) {
    uint64_t expected = *seen;
    if (expected % 2 != 0)
        return 1;
    *seen = expected + 1;
    return __atomic_compare_exchange_n(&aira_version, &expected, expected + 1, 0, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
}

uint64_t aira_transaction_end(const uint64_t* seen) {
    if (*seen % 2 == 0)
        return __atomic_load_n(&aira_version, __ATOMIC_SEQ_CST) == *seen;
    __atomic_store_n(&aira_version, *seen + 1, __ATOMIC_SEQ_CST);
    return 1;
}
