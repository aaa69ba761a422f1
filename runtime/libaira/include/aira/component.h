/* Components: operations that have several variants, among which AIRA chooses at each call.
 *
 * A component says what a call reads and writes and how large it is. A variant is one way to carry it out: serial,
 * threaded, a library's, or on a device. Variants name their component, so they can be in any file or library.
 * docs/variants.md has an example. Every function is thread-safe.
 */
#ifndef AIRA_COMPONENT_H
#define AIRA_COMPONENT_H

#include <aira/aira.h>

#ifdef __cplusplus
extern "C" {
#endif

#define AIRA_COMPONENT_VERSION 1
#define AIRA_MAX_OPERANDS 8
#define AIRA_MAX_PROPERTIES 4
#define AIRA_MAX_EXTENTS 3
#define AIRA_MAX_ARGUMENTS 24 /* under `#pragma aira component` */

enum aira_mode {
    AIRA_READS = 1,
    AIRA_OVERWRITES = 2, /* writes every element, and reads none before that */
    AIRA_UPDATES = 3,
    AIRA_SPOILS = 5 /* reads it, and may leave anything in it */
};

enum aira_shape { AIRA_FULL, AIRA_LOWER, AIRA_UPPER }; /* a triangle includes its diagonal */

/* An array, or the columns of a matrix. */
typedef struct aira_operand {
    const void* data; /* null if there is no such operand */
    int mode;
    size_t element; /* in bytes */
    size_t rows;
    size_t columns; /* 0 counts as 1 */
    size_t stride;  /* elements from one column to the next */
    int shape;
} aira_operand;

typedef struct aira_call {
    aira_operand operands[AIRA_MAX_OPERANDS];
    double work;                            /* whatever its time is roughly proportional to */
    double properties[AIRA_MAX_PROPERTIES]; /* what else tells calls apart; not negative */
    size_t extents[AIRA_MAX_EXTENTS];       /* see aira_component.narrow; 0 where it cannot be divided */
} aira_call;

/* A measurement of one variant. */
typedef struct aira_sample {
    double work;
    double properties[AIRA_MAX_PROPERTIES];
    double seconds;
} aira_sample;

/* How a variant's time is predicted from its samples. */
enum aira_lookup {
    AIRA_NEAREST, /* from the one that is nearest by ratios, scaled by the work */
    AIRA_EXACT,   /* only from one of the same work and properties */
    AIRA_CONVEX,  /* between the nearest that is nowhere larger and the nearest that is nowhere smaller */
    AIRA_CUSTOM   /* by aira_component.predict */
};

typedef struct aira_component {
    int version; /* AIRA_COMPONENT_VERSION */
    const char* name;
    size_t argument_bytes; /* a call's arguments are one struct, which can be copied as bytes */
    /* `call` is zero on entry. */
    void (*describe)(const void* arguments, aira_call* call);
    /* Optional: makes a copy of the arguments stand for `count` units of one extent, from `first`. Parts along extent
     * 0 can run at once; those along the others run in order. */
    void (*narrow)(void* arguments, int extent, size_t first, size_t count);
    int lookup;
    /* For AIRA_CUSTOM: seconds, or 0 for "measure it". It must not call this interface. */
    double (*predict)(const aira_sample* samples, size_t count, const aira_call* call);
} aira_component;

typedef struct aira_context {
    void* data[AIRA_MAX_OPERANDS]; /* where the operands are for this variant */
    void* stream;                  /* on AIRA_GPU, the cudaStream_t that all its work must go into */
    void* closure;                 /* see aira_call_library */
} aira_context;

typedef struct aira_component_variant {
    int version; /* AIRA_COMPONENT_VERSION */
    const char* component;
    const char* name;
    int device; /* an aira_device */
    /* Returns 0, or anything else to decline the call before it has changed an operand. One for a device must use no
     * memory of the program's but the arguments and small globals, and must not call this interface. */
    int (*run)(const void* arguments, const aira_context* context);
    /* The rest are optional. */
    int (*suits)(const void* arguments);       /* whether it may be used */
    double rate;                               /* a first guess, in work a second */
    int (*start)(const aira_context* context); /* called once, before the first run; not 0 if it is of no use */
    double start_seconds;                      /* what that is likely to take */
} aira_component_variant;

/* One call in a chain. */
typedef struct aira_step {
    const aira_component* component;
    const void* arguments;
} aira_step;

#pragma GCC visibility push(default)

/* A variant must stay where it is until it is removed. */
void aira_variant_add(const aira_component_variant* variant);
void aira_variant_remove(const aira_component_variant* variant);

/* Runs the variant that should be quickest, transfers included. Returns 0, or -1 if none would take the call. */
int aira_call_component(const aira_component* component, const void* arguments);

/* The same for calls that follow each other, whose variants are chosen together. Neighbours may run at once, one on
 * the device and one on the calling thread, unless one writes the other's operands or arguments: they must pass nothing
 * on in any other way. Stops at a call that fails, though independent ones after it may have run. */
int aira_call_chain(const aira_step* steps, size_t count);

/* The same for an intercepted function, with the installed back ends and `own`, which finds `closure` in its context.
 * The trace has the call under the name `function`. */
int aira_call_library(const aira_component* component, const void* arguments, const char* function,
                      const aira_component_variant* own, void* closure);

/* Measures every variant that suits a call, and leaves the operands as they were. Returns how many it measured. */
int aira_train(const aira_component* component, const void* arguments);

/* Tells the model of a measurement made elsewhere; asks it for a variant's seconds, which are 0 if it cannot say. */
void aira_model_record(const aira_component* component, const char* variant, const aira_sample* sample);
double aira_model_predict(const aira_component* component, const char* variant, const void* arguments);

#pragma GCC visibility pop

/* Defines a variant at file scope, and keeps it added while its program or library is loaded. `component` and `name`
 * are identifiers; the further arguments are the fields from `run` on. `aira variants` finds the text in the file. */
#define AIRA_VARIANT(component, name, device, ...)                                                                     \
    _Pragma("GCC diagnostic push")                                                                                     \
        _Pragma("GCC diagnostic ignored \"-Wmissing-field-initializers\"") static const aira_component_variant         \
            aira_variant_##component##_##name = {AIRA_COMPONENT_VERSION, #component, #name, device, __VA_ARGS__};      \
    _Pragma("GCC diagnostic pop") __attribute__((constructor)) static void aira_add_##component##_##name(void) {       \
        aira_variant_add(&aira_variant_##component##_##name);                                                          \
    }                                                                                                                  \
    __attribute__((destructor)) static void aira_remove_##component##_##name(void) {                                   \
        aira_variant_remove(&aira_variant_##component##_##name);                                                       \
    }                                                                                                                  \
    __attribute__((used)) static const char aira_listed_##component##_##name[] =                                       \
        "@(#)aira variant " #component " " #name " " #device

#ifdef __cplusplus
}
#endif

#endif
