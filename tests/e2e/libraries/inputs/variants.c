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

static int asked;

static int never(const void* arguments) {
    asked += arguments != NULL;
    return 0;
}

AIRA_VARIANT(library, rival, AIRA_CPU, run, never);

static void repeatLibraryCall(void) {
    const aira_component library = {AIRA_COMPONENT_VERSION, "library", sizeof(struct Add), describe, NULL, 0, NULL};
    const aira_component_variant own = {.version = AIRA_COMPONENT_VERSION, .name = "own", .run = run};
    int value = 0;
    for (int call = 0; call < 1000; call++)
        aira_call_library(&library, &(struct Add){&value, 1, call}, "add", &own, NULL);
    printf("%d, asked %s\n", value, asked == 1000 ? "always" : asked > 50 && asked < 200 ? "now and then" : "?");
}

int main(int argc, char** argv) {
    if (argc > 1 && argv[1][0] == 'l') {
        repeatLibraryCall();
        return 0;
    }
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
