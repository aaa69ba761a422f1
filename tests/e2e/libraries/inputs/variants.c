// A component whose variants are in two places, one of them the emulated device.
#include <aira/component.h>
#include <stdio.h>
#include <stdlib.h>

struct Add {
    int* values;
    size_t count;
    int amount;
};

static void describe(const void* arguments, aira_call* call) {
    const struct Add* add = arguments;
    call->operands[0] = (aira_operand){.data = add->values, .mode = AIRA_UPDATES, .element = 4, .rows = add->count};
    call->work = (double)add->count;
    call->extents[0] = add->count;
}

static void narrow(void* arguments, int extent, size_t first, size_t count) {
    struct Add* add = arguments;
    add->values += extent == 0 ? first : 0;
    add->count = count;
}

static int run(const void* arguments, const aira_context* context) {
    const struct Add* add = arguments;
    for (size_t i = 0; i < add->count; i++)
        ((int*)context->data[0])[i] += add->amount;
    return 0;
}

static int runUnlessOdd(const void* arguments, const aira_context* context) {
    return ((const struct Add*)arguments)->amount % 2 != 0 || run(arguments, context);
}

static int isPositive(const void* arguments) {
    return ((const struct Add*)arguments)->amount > 0;
}

AIRA_VARIANT(add, serial, AIRA_CPU, run, isPositive);
AIRA_VARIANT(add, emulated, AIRA_EMU, runUnlessOdd, isPositive);

int main(void) {
    const aira_component add = {AIRA_COMPONENT_VERSION, "add", sizeof(struct Add), describe, narrow, AIRA_EXACT, NULL};
    enum { N = 500001 };
    int* values = calloc(N, sizeof *values);
    const struct Add even = {values, N, 2}, odd = {values, N, 1}, negative = {values, N, -1};
    const aira_step chain[] = {{&add, &even}, {&add, &even}, {&add, &odd}};
    printf("unknown: %g\n", aira_model_predict(&add, "serial", &even));
    printf("trained: %d\n", aira_train(&add, &even));
    printf("known: %d\n", aira_model_predict(&add, "serial", &even) > 0);
    printf("chain: %d\n", aira_call_chain(chain, 3));
    printf("unsuited: %d\n", aira_call_component(&add, &negative));
    long sum = 0;
    for (int i = 0; i < N; i++)
        sum += values[i];
    printf("mean: %g\n", (double)sum / N);
    return 0;
}
