/* What `#pragma aira component` and `#pragma aira variant` are compiled to.
 *
 * Both sides see a call as a list of arguments, so a variant needs nothing of its component but the name. The code
 * under the pragma stays where it is, and is itself one of the variants:
 *
 *     void f(int n, float* x) {            struct aira_marked_call call = {...};
 *         ...                       =>     if (aira_marked_begin(&call)) return;
 *     }                                    ...; aira_marked_end(&call);
 *
 * Like stub.h, this header is compiled with the user's flags, and an object that uses it links without libaira.
 */
#ifndef AIRA_PRAGMAS_H
#define AIRA_PRAGMAS_H

#pragma GCC system_header

#include <aira/component.h>
#include <aira/stub.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A number, or a pointer and what it leads to. A call's k-th pointer is its k-th operand. */
struct aira_argument {
    long aira_integer;
    double aira_real;
    void* aira_pointer;
    int aira_access; /* an aira_mode; 0 for a number */
    unsigned long aira_element;
    long aira_rows;         /* its first extent */
    double aira_row_length; /* the product of the others */
    int aira_divided;       /* whether its rows are divided with the call; for a number, whether it counts them */
};

struct aira_marked_call {
    int aira_version; /* AIRA_COMPONENT_VERSION */
    const char* aira_name;
    const char* aira_component;                        /* the name, then the arguments' types in parentheses */
    int (*aira_run)(const void*, const aira_context*); /* calls the marked function; only where it can be divided */
    double aira_work;                                  /* negative for the number of elements in the operands */
    double aira_properties[AIRA_MAX_PROPERTIES];
    struct aira_argument aira_arguments[AIRA_MAX_ARGUMENTS];
    void* aira_state; /* libaira's; null at first */
};

/* Returns 1 if a variant has carried out the call. Otherwise the marked code must, and then call aira_marked_end. */
AIRA_STUB_ENTRY int aira_marked_begin(struct aira_marked_call* aira_call);
AIRA_STUB_ENTRY void aira_marked_end(struct aira_marked_call* aira_call);

#ifndef AIRA_BUILDING_RUNTIME

/* Tells aira-cc's link step that the program wants libaira, even if it has no kernel. */
__asm__(".pushsection .aira.components,\"R\",@progbits\n.byte 0\n.popsection");

static int aira_team_level(void) __attribute__((__weakref__("omp_get_level")));
static void aira_add_if_linked(const aira_component_variant*) __attribute__((__weakref__("aira_variant_add")));
static void aira_remove_if_linked(const aira_component_variant*) __attribute__((__weakref__("aira_variant_remove")));

/* The threads of a team must all take the same path, since the marked code may hold a barrier. */
static __inline__ int aira_try_variants(struct aira_marked_call* aira_call) {
    return aira_marked_begin && !(aira_team_level && aira_team_level() > 0) && aira_marked_begin(aira_call);
}

static __inline__ void aira_leave_marked(struct aira_marked_call* aira_call) {
    if (aira_call->aira_state)
        aira_marked_end(aira_call);
}

/* The user may define macros called `data` and `stream` after this. */
static __inline__ void* aira_operand_in(const aira_context* aira_where, int aira_index) {
    return aira_where->data[aira_index];
}

static __inline__ void* aira_stream_in(const aira_context* aira_where) {
    return aira_where->stream;
}

/* Beyond AIRA_QUIET_BEGIN */
#define AIRA_QUIET_CALLS                                                                                               \
    AIRA_IGNORE("-Wmissing-field-initializers")                                                                        \
    AIRA_IGNORE("-Wunused-parameter")                                                                                  \
    AIRA_IGNORE("-Wfloat-conversion") AIRA_IGNORE("-Wc++-compat") AIRA_IGNORE("-Waddress")

#define AIRA_ARGUMENT(call, index) (((const struct aira_marked_call*)(call))->aira_arguments[index])

/* As AIRA_VARIANT. `number` is unique in the file, and the names are strings. */
#define AIRA_MARKED_VARIANT(number, component, types, name, device, suits)                                             \
    static const aira_component_variant aira_variant_##number = {                                                      \
        AIRA_COMPONENT_VERSION, component types, name, device, aira_run_##number, suits, 0, 0, 0};                     \
    __attribute__((__constructor__)) static void aira_add_##number(void) {                                             \
        if (aira_add_if_linked)                                                                                        \
            aira_add_if_linked(&aira_variant_##number);                                                                \
    }                                                                                                                  \
    __attribute__((__destructor__)) static void aira_remove_##number(void) {                                           \
        if (aira_remove_if_linked)                                                                                     \
            aira_remove_if_linked(&aira_variant_##number);                                                             \
    }                                                                                                                  \
    __attribute__((__used__)) static const char aira_listed_##number[] =                                               \
        "@(#)aira variant " component " " name " " #device;

#endif

#ifdef __cplusplus
}
#endif

#endif
