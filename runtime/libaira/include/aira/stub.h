/* What the stubs in a partitioned source file call.
 *
 * A kernel is one worksharing loop. The region around it stays a real OpenMP region with its real team, so code
 * between loops, `master`, `single` and barriers mean what they always meant. A device runs a kernel as if thread 0
 * had been handed every iteration.
 *
 *     #pragma omp parallel for        if (aira_loop_begin(&loop)) { copy results back }
 *     for (...) ...              =>   else { the original loop; aira_loop_end(&loop); }
 *
 * This header is compiled with the user's flags, so it is C89 and C++98 and includes nothing. The entry points are
 * weak: an object that is linked without libaira runs its original loops.
 */
#ifndef AIRA_STUB_H
#define AIRA_STUB_H

#pragma GCC system_header

#ifdef __cplusplus
extern "C" {
#endif

/* The first field of every site and image. libaira leaves on the CPU what a newer compiler wrote. */
#define AIRA_ABI_VERSION 2

enum aira_site_kind {
    AIRA_SITE_PARALLEL_LOOP, /* `parallel for`: the encountering thread calls the stub, before there is a team */
    AIRA_SITE_TEAM_LOOP,     /* `for`: every thread of the team calls the stub */
    AIRA_SITE_REGION         /* any other `parallel` construct */
};

/* One OpenMP directive; in a template, one instantiation of it. Static in the user's program. */
struct aira_site {
    int version;
    int kind;
    const char* name;   /* "file.c:LINE" */
    const char* id;     /* matches aira_kernel.id */
    const char* reason; /* why it stays on the CPU, where the source alone shows that; else null */
    /* For a region whose team can be of any size if that of its loops can: their ids, each followed by a space */
    const char* loops;
    void* state; /* libaira's; null at first */
};

/* One execution of a loop, on the stack of the thread that calls the stub. */
struct aira_loop {
    struct aira_site* site;
    const char* instance;     /* matches aira_kernel.instance; null outside templates */
    void* const* slots;       /* an address for each variable that the kernel captures; null if site->reason is set */
    unsigned long iterations; /* of all collapsed loops together */
    int threads;              /* AIRA_SITE_PARALLEL_LOOP: `num_threads`, 1 for a false `if`, 0 for the default */
    /* A loop can be run in parts. Where libaira sets `aira_part`, the CPU runs only that many of the outermost loop's
     * trips, the last ones, and the stub then begins again with the rest. */
    unsigned long trips;        /* of the outermost loop; 0 if it cannot be divided */
    unsigned long done;         /* the trips in earlier parts, which `trips` and `iterations` leave out */
    void* aira_split;           /* libaira's; what the last part left here, and null at first */
    unsigned long aira_part;    /* 0 at first */
    unsigned long aira_skipped; /* 0 at first; the last trips, which a device has run. The part comes before them */
    unsigned long state[22];    /* libaira's; not initialised */
};

/* A static array inside a function. The linker gathers those that are AIRA_LISTED for the image. */
struct aira_array {
    const void* address;
    unsigned long size;
};
#define AIRA_LISTED __attribute__((__used__, __section__("aira_arrays"), __aligned__(8)))

/* One execution of an AIRA_SITE_REGION, on the stack of the encountering thread and shared with its team. */
struct aira_region {
    struct aira_site* site;
    int threads;             /* as in aira_loop */
    unsigned long state[84]; /* libaira's; not initialised */
};

/* One thread's part in a region, on that thread's stack. */
struct aira_member {
    unsigned long state[8]; /* libaira's; not initialised */
};

enum aira_outcome {
    AIRA_RUN_HERE = 0, /* run the original loop, then call aira_loop_end */
    AIRA_DONE_LEADER,  /* a device has the loop, and this thread's slots hold the results */
    AIRA_DONE_FOLLOWER /* a device has the loop, and thread 0 holds the results */
};

#ifdef AIRA_BUILDING_RUNTIME
#define AIRA_STUB_ENTRY __attribute__((__visibility__("default")))
#else
#define AIRA_STUB_ENTRY __attribute__((__weak__, __nothrow__, __visibility__("default")))
#endif

/* Returns an aira_outcome; either every thread of a team gets AIRA_RUN_HERE or none does. None changes errno. */
AIRA_STUB_ENTRY int aira_loop_begin(struct aira_loop* aira_loop);
AIRA_STUB_ENTRY void aira_loop_end(struct aira_loop* aira_loop);

/* Called by the encountering thread before and after the region. */
AIRA_STUB_ENTRY void aira_region_begin(struct aira_region* aira_region);
AIRA_STUB_ENTRY void aira_region_end(struct aira_region* aira_region);

/* Called by every thread, first and last thing inside a `parallel` region. */
AIRA_STUB_ENTRY void aira_region_join(struct aira_region* aira_region, struct aira_member* aira_member);
AIRA_STUB_ENTRY void aira_region_leave(struct aira_member* aira_member);

/* What the serial code in each trip of a loop does to the arrays of the loop's kernels, as far as the source shows. */
enum aira_touch { AIRA_TOUCH_NONE, AIRA_TOUCH_ELEMENT, AIRA_TOUCH_SWEEP };

/* Stands round the condition of a serial loop that launches kernels, so that libaira can tell how much is to come.
 * `id` tells the loop from others; `step` is 0 where it is not a constant. Returns `goes_on`. */
AIRA_STUB_ENTRY int aira_trip(unsigned long aira_id, double aira_counter, double aira_bound, double aira_step,
                              int aira_goes_on, int aira_touches);
#define AIRA_TRIP(id, counter, bound, step, touches, condition)                                                        \
    (aira_trip ? aira_trip(id, (double)(counter), (double)(bound), step, (condition) != 0, touches) != 0 : (condition))

/* Memory on the heap for a local array. Null where it is better left on the stack. */
AIRA_STUB_ENTRY __attribute__((__malloc__)) void* aira_array_take(unsigned long aira_bytes, int aira_zeroed);
AIRA_STUB_ENTRY void aira_array_release(void* aira_memory);
#define AIRA_LEAST_ARRAY_BYTES 16384
#define AIRA_ARRAY_ALIGNMENT 64

#ifndef AIRA_BUILDING_RUNTIME
static __inline__ __attribute__((__always_inline__, __no_instrument_function__)) void aira_let_go(void** aira_held) {
    if (*aira_held)
        aira_array_release(*aira_held);
}
#endif

/* Follows the declaration of aira_shape_N, which has the type of a pointer to the array. aira_moved_N then points to
 * memory that lasts until the end of the block. A jump by longjmp leaks it, and does no other harm. */
#define AIRA_MOVE(n, zeroed)                                                                                           \
    AIRA_QUIET_BEGIN                                                                                                   \
    const unsigned long aira_bytes_##n = sizeof *aira_shape_##n;                                                       \
    void* const aira_heap_##n =                                                                                        \
        aira_bytes_##n >= AIRA_LEAST_ARRAY_BYTES && aira_array_take ? aira_array_take(aira_bytes_##n, zeroed) : 0;     \
    void* aira_held_##n __attribute__((__cleanup__(aira_let_go))) = aira_heap_##n;                                     \
    char aira_room_##n[aira_heap_##n ? 1 : aira_bytes_##n] __attribute__((__aligned__(AIRA_ARRAY_ALIGNMENT)));         \
    __typeof__(aira_shape_##n) const aira_moved_##n =                                                                  \
        (__typeof__(aira_shape_##n))(aira_heap_##n ? aira_heap_##n                                                     \
                                     : (zeroed)    ? __builtin_memset(aira_room_##n, 0, aira_bytes_##n)                \
                                                   : (void*)aira_room_##n);                                               \
    AIRA_QUIET_END

#ifdef __cplusplus
}

/* A name for one instantiation of a template. The end of a partitioned file defines it, after <typeinfo>. */
template <class Tag>
const char* aira_instance();

#if __cplusplus >= 201103L
/* The ends of the range in a range-based loop. */
template <class Range>
auto aira_first(Range& range) -> decltype(range.begin()) {
    return range.begin();
}
template <class Range>
auto aira_last(Range& range) -> decltype(range.end()) {
    return range.end();
}
template <class Element, unsigned long Length>
Element* aira_first(Element (&range)[Length]) {
    return range;
}
template <class Element, unsigned long Length>
Element* aira_last(Element (&range)[Length]) {
    return range + Length;
}
#endif
#endif

/* Follows the user's statement on its line. Clang finds no indentation misleading that begins with a macro. */
#define AIRA_THEN (void)0;

/* Stubs stand between these two, so that the user's warning flags do not apply to them. */
#define AIRA_PRAGMA(text) _Pragma(#text)
#define AIRA_IGNORE(warning) AIRA_PRAGMA(GCC diagnostic ignored warning)
/* clang-format off */
#define AIRA_QUIET_BEGIN                                                                                               \
    AIRA_PRAGMA(GCC diagnostic push) AIRA_IGNORE("-Wpragmas") AIRA_IGNORE("-Wunknown-warning-option")                  \
    AIRA_IGNORE("-Wpedantic") AIRA_IGNORE("-Woverlength-strings") AIRA_IGNORE("-Wcast-qual")                           \
    AIRA_IGNORE("-Wold-style-cast") AIRA_IGNORE("-Wuseless-cast") AIRA_IGNORE("-Wzero-as-null-pointer-constant")       \
    AIRA_IGNORE("-Wuninitialized") AIRA_IGNORE("-Wmaybe-uninitialized") AIRA_IGNORE("-Wconditional-uninitialized")     \
    AIRA_IGNORE("-Wconversion") AIRA_IGNORE("-Wsign-conversion") AIRA_IGNORE("-Wsign-compare")                         \
    AIRA_IGNORE("-Wtype-limits") AIRA_IGNORE("-Wunused-variable") AIRA_IGNORE("-Wunused-but-set-variable")             \
    AIRA_IGNORE("-Wsizeof-array-argument") AIRA_IGNORE("-Wsizeof-pointer-div") AIRA_IGNORE("-Wbad-function-cast")      \
    AIRA_IGNORE("-Wvla") AIRA_IGNORE("-Wignored-qualifiers") AIRA_IGNORE("-Wattributes")
/* clang-format on */
#define AIRA_QUIET_END AIRA_PRAGMA(GCC diagnostic pop)

#endif
