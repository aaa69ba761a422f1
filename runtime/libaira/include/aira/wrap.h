/* What the wrappers that aira-wrap writes have in common. Nothing here is for users to call.
 *
 * A wrapper library is preloaded into programs that know nothing of AIRA, and into all that they start. So it needs
 * only libc, and loads libaira at the first call that is large enough to matter.
 */
#ifndef AIRA_WRAP_H
#define AIRA_WRAP_H

#include <aira/component.h>
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The function that a wrapper stands in for, as one object of the program sees it. */
struct aira_real {
    void* function;
    const void* caller; /* the object's link map; null where all see the same */
    ElfW(Addr) base;    /* and its address and path, since the loader reuses link maps */
    const char* path;
    const char* library; /* its file's name, without the folder */
    int traits;          /* what the description's `probe` made of it */
    const struct aira_real* next;
};

struct aira_wrapped {
    const char* symbol;
    int (*probe)(void* library, const char* symbol); /* or null */
    const struct aira_real* found;
};

static int aira_sees_every_call;
static __thread int aira_depth __attribute__((tls_model("initial-exec"))); /* a library calls its own functions */

__attribute__((constructor)) static void aira_read_environment(void) {
    const char* device = getenv("AIRA_DEVICE");
    const char* trace = getenv("AIRA_TRACE");
    aira_sees_every_call =
        (trace != NULL && *trace != 0) || (device != NULL && (strcasestr(device, "gpu") || strcasestr(device, "emu")));
}

static inline const struct link_map* aira_object_at(void* address) {
    struct dl_find_object object;
    return _dl_find_object(address, &object) == 0 ? object.dlfo_link_map : NULL;
}

/* In an object and those that it needs, which a preloaded one is never among. */
static inline void* aira_look_in(const struct link_map* object, const char* symbol) {
    void* handle = object != NULL && *object->l_name != 0 ? dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void* function = handle != NULL ? dlsym(handle, symbol) : NULL;
    if (handle != NULL)
        dlclose(handle);
    return function != NULL && aira_object_at(function) != aira_object_at(&aira_sees_every_call) ? function : NULL;
}

__attribute__((noinline, unused)) static const struct aira_real* aira_find(struct aira_wrapped* wrapped, void* from) {
    const struct link_map* caller = aira_object_at(from);
    for (const struct aira_real* real = __atomic_load_n(&wrapped->found, __ATOMIC_ACQUIRE); real; real = real->next)
        if (real->caller == NULL ||
            (real->caller == caller && real->base == caller->l_addr && strcmp(real->path, caller->l_name) == 0))
            return real;

    const int saved = errno;
    struct aira_real* real = calloc(1, sizeof *real);
    void* function = dlsym(RTLD_NEXT, wrapped->symbol);
    const int global = function != NULL;
    /* A library that came with a plug-in is visible to that alone. After a tail call, the caller is someone else. */
    if (!global)
        function = aira_look_in(caller, wrapped->symbol);
    for (const struct link_map* object = _r_debug.r_map; function == NULL && object != NULL; object = object->l_next)
        function = aira_look_in(object, wrapped->symbol);
    if (real != NULL)
        real->path = strdup(caller != NULL ? caller->l_name : "");
    if (function == NULL || real == NULL || real->path == NULL) {
        fprintf(stderr, "aira: the program called %s, but has loaded no library that defines it\n", wrapped->symbol);
        _exit(127);
    }
    const char* path = aira_object_at(function)->l_name;
    void* library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD); /* which keeps it loaded */
    real->function = function;
    real->caller = global ? NULL : caller != NULL ? (const void*)caller : (const void*)real;
    real->base = caller != NULL ? caller->l_addr : 0;
    real->library = strrchr(path, '/') != NULL ? strrchr(path, '/') + 1 : path;
    real->traits = wrapped->probe != NULL ? wrapped->probe(library, wrapped->symbol) : 0;
    real->next = __atomic_load_n(&wrapped->found, __ATOMIC_ACQUIRE);
    while (!__atomic_compare_exchange_n(&wrapped->found, &real->next, real, 0, __ATOMIC_RELEASE, __ATOMIC_ACQUIRE))
        ;
    dlerror();
    errno = saved;
    return real;
}

static inline const struct aira_real* aira_real_of(struct aira_wrapped* wrapped, void* from) {
    const struct aira_real* real = __atomic_load_n(&wrapped->found, __ATOMIC_ACQUIRE);
    return real != NULL && real->caller == NULL ? real : aira_find(wrapped, from);
}

/* Whether libaira has carried the call out, one way or another. */
__attribute__((noinline, unused)) static int aira_hand_over(const aira_component* component, const void* arguments,
                                                            const char* symbol, aira_component_variant own,
                                                            void* closure) {
    static __typeof__(aira_call_library)* entry;
    static int missing;
    if (aira_depth > 0 || __atomic_load_n(&missing, __ATOMIC_RELAXED))
        return 0;
    __typeof__(entry) call = __atomic_load_n(&entry, __ATOMIC_ACQUIRE);
    if (call == NULL) {
        const char* path = secure_getenv("AIRA_RUNTIME");
        void* runtime = dlopen("libaira.so.0", RTLD_NOW | RTLD_NOLOAD);
        if (runtime == NULL)
            runtime = dlopen(path != NULL ? path : "libaira.so.0", RTLD_NOW);
        *(void**)&call = runtime != NULL ? dlsym(runtime, "aira_call_library") : NULL;
        if (call == NULL) {
            __atomic_store_n(&missing, 1, __ATOMIC_RELAXED);
            fprintf(stderr, "aira: library calls stay on the CPU: %s\n", dlerror());
            return 0;
        }
        __atomic_store_n(&entry, call, __ATOMIC_RELEASE);
    }
    ++aira_depth;
    const int failed = call(component, arguments, symbol, &own, closure);
    --aira_depth;
    return !failed;
}

#endif
