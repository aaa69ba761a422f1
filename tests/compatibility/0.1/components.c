/* A program as version 0.1 of aira/component.h compiled it. Like api.c, it declares that interface for itself. */
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const void* data;
    int mode;
    size_t element, rows, columns, stride;
    int shape;
} operand;

typedef struct {
    operand operands[8];
    double work, properties[4];
    size_t extents[3];
} call;

typedef struct {
    double work, properties[4], seconds;
} sample;

typedef struct {
    int version;
    const char* name;
    size_t argument_bytes;
    void (*describe)(const void* arguments, call* described);
    void (*narrow)(void* arguments, int extent, size_t first, size_t count);
    int lookup;
    double (*predict)(const sample* samples, size_t count, const call* described);
} component;

typedef struct {
    void *data[8], *stream, *closure;
} context;

typedef struct {
    int version;
    const char *component, *name;
    int device;
    int (*run)(const void* arguments, const context* given);
    int (*suits)(const void* arguments);
    double rate;
    int (*start)(const context* given);
    double start_seconds;
} variant;

void aira_variant_add(const variant* added);
int aira_call_component(const component* called, const void* arguments);
void aira_model_record(const component* called, const char* name, const sample* measured);
double aira_model_predict(const component* called, const char* name, const void* arguments);

enum { kUpdates = 3, kEmu = 2, kExact = 1, kCount = 5000 };

static void describe(const void* arguments, call* described) {
    described->operands[0] = (operand){*(int* const*)arguments, kUpdates, sizeof(int), kCount, 1, kCount, 0};
    described->work = kCount;
    described->properties[3] = 7;
}

static int number(const void* arguments, const context* given) {
    for (int i = 0; i < kCount; i++)
        ((int*)given->data[0])[i] += i;
    return given->data[0] == *(int* const*)arguments; /* It must have been given the device's copy. */
}

int main(void) {
    static const component numbering = {1, "numbering", sizeof(int*), describe, NULL, kExact, NULL};
    static const variant emulated = {1, "numbering", "emulated", kEmu, number, NULL, 0, NULL, 0};
    int* values = calloc(kCount, sizeof *values);
    values[kCount - 1] = 1;
    aira_variant_add(&emulated);
    aira_model_record(&numbering, "emulated", &(sample){kCount, {0, 0, 0, 7}, 0.25});
    printf("%g s, ", aira_model_predict(&numbering, "emulated", &values));
    printf("status %d, ", aira_call_component(&numbering, &values));
    printf("last %d\n", values[kCount - 1]);
    return 0;
}
