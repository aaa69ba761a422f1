// Usage: chains meet|random. Chains of calls that add one slice of an array to another.
#include <aira/component.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { kSlice = 3001, kSlices = 8, kCells = kSlice * kSlices, kSteps = 6 };

struct Mix {
    unsigned* to;
    const unsigned* from;
    size_t count;
};

static int mustMeet;
static atomic_int arrived, met;

static void describe(const void* arguments, aira_call* call) {
    const struct Mix* mix = arguments;
    call->operands[0] = (aira_operand){.data = mix->to, .mode = AIRA_UPDATES, .element = 4, .rows = mix->count};
    call->operands[1] = (aira_operand){.data = mix->from, .mode = AIRA_READS, .element = 4, .rows = mix->count};
    call->work = (double)mix->count;
}

static void combine(unsigned* to, const unsigned* from, size_t count) {
    for (size_t i = 0; i < count; i++)
        to[i] = 3 * to[i] + from[i];
}

static int run(const void* arguments, const aira_context* context) {
    if (mustMeet) {
        arrived++;
        for (int patience = 20000; arrived < 2 && patience > 0; patience--)
            usleep(1000);
        met += arrived == 2;
    }
    combine(context->data[0], context->data[1], ((const struct Mix*)arguments)->count);
    return 0;
}

static int runUnlessShort(const void* arguments, const aira_context* context) {
    return ((const struct Mix*)arguments)->count < kSlice / 4 || run(arguments, context);
}

AIRA_VARIANT(mix, serial, AIRA_CPU, run);
AIRA_VARIANT(mix, emulated, AIRA_EMU, runUnlessShort);

static const aira_component kMix = {AIRA_COMPONENT_VERSION, "mix", sizeof(struct Mix), describe, NULL, 0, NULL};

static void meet(unsigned* cells) {
    const struct Mix first = {cells, cells + 4 * kSlice, kSlice};
    const struct Mix second = {cells + 2 * kSlice, first.from, kSlice};
    mustMeet = 1;
    aira_call_chain((aira_step[]){{&kMix, &first}, {&kMix, &second}}, 2);
    printf("%d calls met\n", met);
}

// Slices share pages with their neighbours, and often depend on each other.
static void compareRandomChains(unsigned* cells) {
    static unsigned expected[kCells];
    memcpy(expected, cells, sizeof expected);
    srand(1);
    int wrong = 0;
    for (int round = 0; round < 300; round++) {
        struct Mix mixes[kSteps];
        aira_step steps[kSteps];
        for (int i = 0; i < kSteps; i++) {
            const int to = rand() % kSlices * kSlice;
            const int from = (to + (1 + rand() % (kSlices - 1)) * kSlice) % kCells;
            mixes[i] = (struct Mix){cells + to, cells + from, rand() % 2 == 0 ? kSlice : rand() % kSlice};
            steps[i] = (aira_step){&kMix, &mixes[i]};
            combine(expected + to, expected + from, mixes[i].count);
        }
        wrong += aira_call_chain(steps, kSteps) != 0;
        wrong += round % 3 == 2 && memcmp(cells, expected, sizeof expected) != 0;
    }
    printf("%d wrong\n", wrong);
}

int main(int argc, char** argv) {
    unsigned* cells = malloc(kCells * sizeof *cells);
    for (unsigned i = 0; i < kCells; i++)
        cells[i] = i;
    if (argc > 1 && strcmp(argv[1], "meet") == 0)
        meet(cells);
    else
        compareRandomChains(cells);
    return 0;
}
