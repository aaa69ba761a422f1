/* An image: the device code of one executable or shared library, and what libaira must know to launch it.
 *
 * The link step of aira-cc (or aira-partition) writes these tables as C. Nothing here is for users to fill in.
 *
 * Addresses. Device code keeps every pointer as a host address, in parameters and in memory alike, and translates
 * when it dereferences: the device's copy of the byte at host address `a` is at `mirror + (a & mirror_mask)`. It may
 * translate a pointer once and index from there, so a pointer and the bytes reached through it must lie on the same
 * side of a multiple of `mirror_mask + 1`.
 */
#ifndef AIRA_IMAGE_H
#define AIRA_IMAGE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Expressions: integers that depend on a launch's arguments --------------------------------------------------
 * A kernel's expressions are one array in which operands come before their users. A value is a signed 64-bit
 * integer or unknown. Overflow and division by zero give unknown; so does an unknown operand, except in OR_ELSE.
 */
enum aira_op {
    AIRA_OP_CONSTANT,     /* `value` */
    AIRA_OP_ITERATIONS,   /* aira_loop.iterations */
    AIRA_OP_SLOT_ADDRESS, /* slots[value] */
    AIRA_OP_SLOT_VALUE,   /* the `b` bytes at slots[value] + `a` (literal numbers here), sign-extended */
    AIRA_OP_GLOBAL,       /* the address of aira_image.globals[value]; unknown if that is null */
    AIRA_OP_LOAD,         /* the `value` bytes at address a, sign-extended; unknown if they cannot be read */
    AIRA_OP_OBJECT_END,   /* one past the object that address a points into; unknown if there is none */
    AIRA_OP_ADD,
    AIRA_OP_MULTIPLY,
    AIRA_OP_DIVIDE, /* rounds towards zero */
    AIRA_OP_MIN,
    AIRA_OP_MAX,
    AIRA_OP_WITHIN,  /* a if 0 <= a - b <= value; else unknown. Guards against narrow types that wrap */
    AIRA_OP_OR_ELSE, /* a if it is known, else b */
    AIRA_OP_TEAM,    /* how many threads the loop has, or would have, on the CPU with no grant */
    /* A launch can be of only some of the outermost loop's trips. For a share, AIRA_OP_ITERATIONS is its length. */
    AIRA_OP_FIRST, /* the trip at which a chunk or a share begins; else 0 */
    AIRA_OP_LIMIT  /* the trips in a chunk; else INT64_MAX */
};

#define AIRA_NONE (-1) /* in place of an index; as an expression, unknown */

struct aira_expression {
    int32_t op;
    int32_t a, b; /* indices of earlier expressions */
    int64_t value;
};

/* ---- Memory that a kernel can reach ---------------------------------------------------------------------------- */
enum aira_access_flags {
    AIRA_ACCESS_READ = 1,
    AIRA_ACCESS_WRITE = 2,    /* may write; bytes in the range can also be left as they were */
    AIRA_ACCESS_POINTERS = 4, /* loads pointers that later accesses follow */
    AIRA_ACCESS_DEEP = 8      /* also reaches whatever any aligned word of the object points to, transitively */
};

/* Bytes reached through one pointer, or through every pointer that an earlier access loads.
 *
 * The range is an upper bound that ignores conditions: it can run past the object, and the pointer can be null or
 * garbage that is never followed. The pointer itself can lie outside the object (1-based arrays).
 */
struct aira_access {
    int32_t flags;
    int32_t pointer;    /* expression; AIRA_NONE if `through` is set */
    int32_t through;    /* the earlier AIRA_ACCESS_POINTERS access that loads the pointer, or AIRA_NONE */
    int32_t begin, end; /* expressions: byte offsets from the pointer. Unknown: anywhere in its object */
    int32_t group;      /* see AIRA_VARIANT_DISJOINT */
    int64_t offset;     /* AIRA_ACCESS_POINTERS: they lie at pointer + offset + k * stride, for any k in range, */
    int64_t stride;     /* negative too. Stride 0: there is just one */
    const char* name;   /* as the user would write it, such as "grid->rows[]" */
    int32_t element;    /* bytes in each scalar written, negated for floating point; 0 if they differ */
    int32_t fills;      /* expression, or AIRA_NONE: where it is positive, every byte of the range is written */
};

/* ---- The parameter block: the one argument of a device entry --------------------------------------------------- */
struct aira_launch_header {
    uint64_t mirror;
    uint64_t mirror_mask;
    uint64_t results;        /* device address of aira_kernel.result_bytes, which the kernel only writes */
    uint64_t partials;       /* device address of 64 bytes + aira_kernel.partial_bytes a block. The first 64 bytes */
                             /* are zero at launch, and the kernel leaves them zero */
    uint64_t scratch;        /* device address of scratch_stride bytes for each thread launched; any content */
    uint64_t scratch_stride; /* aira_variant.scratch_bytes, rounded up to a multiple of 16 */
    uint64_t items;          /* aira_variant.items. Any number of blocks covers them: threads stride */
    uint64_t blocks;         /* how many are launched */
    uint64_t scratch_shift;  /* 2 to this power neighbouring threads of a block have the same scratch memory */
    uint64_t state; /* 0, or the device address for aira_kernel.partial_bytes that the launch leaves in place */
                    /* of results. They count in a later launch as those of a block that has finished */
    /* On a GPU, block b begins at item `first + b * block_step` and goes on by `stride`, both of which may be negative.
     */
    uint64_t first, block_step, stride;
    uint64_t lanes; /* see AIRA_VARIANT_ANY_LANES */
};

/* Eight bytes of the parameter block, which starts with an aira_launch_header. */
struct aira_parameter {
    int32_t index; /* the expression whose value they hold; zero if it is unknown */
    uint32_t offset;
};

/* A value that comes back: `size` bytes from `offset` in the result block go to slots[slot].
 * The block starts with a uint64_t, zero at launch, that the kernel sets when it gives up.
 */
struct aira_result {
    int32_t slot;
    uint32_t offset;
    uint32_t size;
    const char* name;
    int32_t element; /* as in aira_access */
};

/* In an AIRA_SITE_TEAM_LOOP, what must be the same for every thread of the team, or the loop stays on the CPU:
 * the `size` bytes at slots[slot], or with size 0 the address slots[slot] itself.
 */
struct aira_uniform {
    int32_t slot;
    uint32_t size;
    const char* name;
};

/* ---- Kernels --------------------------------------------------------------------------------------------------- */
enum aira_variant_flags {
    /* Needs that no byte which an access may write is also reached by an access of another group. */
    AIRA_VARIANT_DISJOINT = 1,
    /* Each block has a fixed cost, so no more are launched than the device runs at once. */
    AIRA_VARIANT_ONE_WAVE = 2,
    /* Its scratch memory is for all the lanes of an item together. */
    AIRA_VARIANT_LANES_SHARE_SCRATCH = 4,
    /* It is for small launches: `enough_items` is the number of groups from which the next variant serves better. */
    AIRA_VARIANT_FOR_FEW = 8,
    /* Needs that the rows of each jagged array that it writes do not overlap, nor the tables that lead to them. */
    AIRA_VARIANT_ROWS_APART = 16,
    /* It runs several launches at once, and never one alone: see aira_sweep. */
    AIRA_VARIANT_FUSES = 32,
    /* Its `lanes` are a guess. It takes them from the header, where any power of two will do, with `items` to match. */
    AIRA_VARIANT_ANY_LANES = 64
};

/* One compilation of a kernel. A launch takes the first whose needs are met; with none, it stays on the CPU.
 *
 * CUDA: `entry` takes the parameter block by value; the grid has one dimension. A block's threads are a power of two
 * from 32 to `block_threads`; exactly `lanes`, where that is more than 32.
 * Emulated: `void entry(const void* parameters, uint64_t block)` runs one block, which is one thread; blocks may
 * run in any order, but one at a time.
 */
struct aira_variant {
    const char* entry;
    int32_t module; /* index into aira_image.modules */
    int32_t flags;
    int32_t condition;     /* expression that must be known and positive, or AIRA_NONE */
    int32_t items;         /* expression: how many threads it can keep busy */
    int32_t scratch_bytes; /* expression: private memory for each thread, or AIRA_NONE */
    int32_t block_threads;
    int32_t scattered;    /* expression: memory accesses an iteration in which neighbouring threads are far apart */
    int32_t enough_items; /* with fewer, a GPU is probably better served by the next variant */
    int32_t lanes;        /* expression: how many neighbouring threads work together, or AIRA_NONE */
};

/* A kernel that sets each cell of a grid from the cells round it in another, and writes nothing else. An odd number of
 * its launches that go to and fro between two grids can run as one, which leaves out all stores but the last launch's.
 *
 * The variant's entry takes an aira_grids and then `most_steps` parameter blocks. It needs a block of `block_threads`
 * for each tile, and tiles overlap by `steps` times the reach on every side.
 */
struct aira_sweep {
    int32_t most_steps; /* under 3 for any other kernel. The variant is the last */
    int32_t tile_rows, tile_columns, reach_rows, reach_columns;
    int32_t from, to, pitch, lowest, highest, rows, columns; /* expressions, for aira_grids */
};

struct aira_grids {
    uint64_t from, to;       /* device addresses of the first cell that is set, in the first step's two grids */
    int64_t pitch;           /* bytes from row to row */
    int64_t lowest, highest; /* bytes from there to the first and last cell that is set or read */
    int32_t rows, columns;   /* that are set */
    int32_t steps, step_bytes, tiles_across, tiles;
};

enum aira_kernel_flags {
    /* It can meet something that only the host can do (an error message, say), and then gives up. Its writes must
     * be undone, and the loop run on the CPU. */
    AIRA_KERNEL_MAY_GIVE_UP = 1,
    /* The program cannot tell how many threads run it, so a grant may shrink its team. */
    AIRA_KERNEL_ANY_TEAM = 2,
    /* The program cannot tell which thread runs an iteration, so the loop may be run in parts and chunks. */
    AIRA_KERNEL_DIVISIBLE = 4,
    /* Each thread uses a result of its own, so each one's share of a static schedule is launched by itself. It writes
     * no memory. */
    AIRA_KERNEL_BY_SHARES = 8,
    /* Its iterations grow lighter, as in a triangular nest. */
    AIRA_KERNEL_TAPERS = 16,
    /* Its chunks can run on several processors at once. */
    AIRA_KERNEL_SPLITS = 32
};

#define AIRA_STATIC_FEATURES 9
#define AIRA_PARTS_OF_A_CYCLE 16

struct aira_kernel {
    const char* id;
    const char* instance; /* tells the instantiations of a template apart; null outside templates */
    const char* reason;   /* why it stays on the CPU; null if it can be offloaded */
    uint64_t code_hash;   /* changes when its code does */
    int32_t flags;

    /* For one iteration, in this order: num_inst, int_ops, float_ops, logic_ops, load_ops, store_ops, func_calls,
     * cond_branches, cycl_comp. */
    double features[AIRA_STATIC_FEATURES];
    /* Expressions, always known: one iteration's cost, with this launch's inner trip counts where they can be told */
    int32_t instructions, float_operations, memory_bytes;
    /* The same for the original loop on one core: AIRA_PARTS_OF_A_CYCLE, accesses far from the last trip's, atomics */
    int32_t cpu_cycles, cpu_scattered, atomics;
    /* Expression, or AIRA_NONE: where it is positive, AIRA_VARIANT_DISJOINT is met though ranges overlap */
    int32_t apart;

    uint32_t parameter_bytes, result_bytes, partial_bytes; /* result_bytes is 0 where nothing comes back */
    uint32_t expression_count, access_count, parameter_count, result_count, uniform_count, variant_count;
    const struct aira_expression* expressions;
    const struct aira_access* accesses;
    const struct aira_parameter* parameters;
    const struct aira_result* results;
    const struct aira_uniform* uniforms;
    const struct aira_variant* variants;
    struct aira_sweep sweep;
};

enum aira_code_kind {
    AIRA_CODE_CUBIN,
    AIRA_CODE_PTX, /* ends in a NUL, which `size` counts */
    AIRA_CODE_EMU  /* an ELF shared object for the host, which needs only libc and libm */
};

struct aira_code {
    int32_t kind;
    int32_t architecture; /* 90 for sm_90 */
    const unsigned char* bytes;
    uint64_t size;
};

/* The same entries in several forms. Without the CUDA Toolkit at build time, the CUDA forms can be missing. */
struct aira_module {
    uint32_t code_count;
    const struct aira_code* codes;
};

/* A variable with static storage: those that kernels name, and every large one that a pointer might lead to. */
struct aira_global {
    const void* address; /* null if the host compiler did not emit it */
    uint64_t size;
    const char* name;
};

/* The program's own OpenMP runtime. */
struct aira_openmp {
    int (*get_max_threads)(void);
    void (*set_num_threads)(int);
    int (*get_num_threads)(void);
    int (*get_thread_num)(void);
    int (*get_level)(void);
    int (*get_active_level)(void);
    int (*get_max_active_levels)(void);
    int (*get_thread_limit)(void);
};

enum aira_image_flags {
    /* The program makes system calls with inline assembly, or is built with a sanitizer: protect none of its pages. */
    AIRA_IMAGE_NO_PROTECTION = 1
};

struct aira_image {
    int32_t version; /* AIRA_ABI_VERSION */
    int32_t flags;
    uint32_t kernel_count, module_count, global_count;
    const struct aira_kernel* kernels;
    const struct aira_module* modules;
    const struct aira_global* globals;
    const struct aira_array *arrays, *arrays_end; /* see stub.h */
    struct aira_openmp openmp;
};

/* Called from a constructor that runs before the user's, and from a destructor that runs after them. */
__attribute__((visibility("default"))) void aira_image_add(const struct aira_image* image);
__attribute__((visibility("default"))) void aira_image_remove(const struct aira_image* image);

#ifdef __cplusplus
}
#endif

#endif
