#include "client/openmp_runtime.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <span>
#include <string_view>
#include <strings.h>

namespace aira::client {
namespace {

template <typename Function>
void find(void* library, const char* name, Function*& function) {
    function = reinterpret_cast<Function*>(dlsym(library, name));
}

OpenMpRuntime findRuntime() {
    OpenMpRuntime runtime;
    // libomp also offers libgomp's entry points, so it is told apart by its own.
    find(RTLD_DEFAULT, "kmp_get_blocktime", runtime.getBlockTime);
    find(RTLD_DEFAULT, "kmp_set_blocktime", runtime.setBlockTime);
    if (runtime.setBlockTime == nullptr) {
        if (void* libgomp = dlopen("libgomp.so.1", RTLD_LAZY | RTLD_NOLOAD)) {
            find(libgomp, "GOMP_parallel", runtime.parallel);
            find(libgomp, "omp_get_thread_num", runtime.threadNumber);
            find(libgomp, "omp_get_num_threads", runtime.teamSize);
            find(libgomp, "omp_get_num_procs", runtime.processorCount);
        }
    }
    dlerror(); // A failed look-up is not the program's to find.
    return runtime;
}

const ElfW(Phdr) * segment(const dl_phdr_info& object, ElfW(Word) type) {
    const std::span segments(object.dlpi_phdr, object.dlpi_phnum);
    const auto found = std::ranges::find(segments, type, &ElfW(Phdr)::p_type);
    return found != segments.end() ? &*found : nullptr;
}

bool needsOpenMp(const dl_phdr_info& object) {
    const auto* dynamic = segment(object, PT_DYNAMIC);
    if (dynamic == nullptr)
        return false;
    const auto* entries = reinterpret_cast<const ElfW(Dyn)*>(object.dlpi_addr + dynamic->p_vaddr);
    ElfW(Addr) strings = 0;
    for (const auto* entry = entries; entry->d_tag != DT_NULL; ++entry)
        if (entry->d_tag == DT_STRTAB)
            strings = entry->d_un.d_ptr;
    if (strings < object.dlpi_addr) // The loader relocates it only where the section is writable.
        strings += object.dlpi_addr;
    for (const auto* entry = entries; entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag != DT_NEEDED)
            continue;
        const std::string_view name = reinterpret_cast<const char*>(strings + entry->d_un.d_val);
        if (name.starts_with("libgomp") || name.starts_with("libomp") || name.starts_with("libiomp"))
            return true;
    }
    return false;
}

struct Search {
    unsigned long long loadsSearched; ///< If the loader's count still stands at this, there is nothing new to see.
    unsigned long long loads = 0;
    bool found = false;
};

int searchObject(dl_phdr_info* object, std::size_t /*size*/, void* argument) {
    auto& search = *static_cast<Search*>(argument);
    search.loads = object->dlpi_adds;
    if (search.loads == search.loadsSearched)
        return 1;
    const bool isProgram = object->dlpi_name[0] == '\0';
    search.found = segment(*object, PT_TLS) != nullptr && (isProgram || needsOpenMp(*object));
    return search.found ? 1 : 0;
}

} // namespace

const OpenMpRuntime& openMpRuntime() {
    static const OpenMpRuntime runtime = findRuntime();
    return runtime;
}

bool openMpWaitsPassively() {
    static const bool passive = [] {
        const char* policy = std::getenv("OMP_WAIT_POLICY");
        return policy != nullptr && strcasecmp(policy, "passive") == 0;
    }();
    return passive;
}

bool openMpThreadsHoldData() {
    static std::atomic<bool> found;
    static std::atomic<unsigned long long> loadsSearched;
    if (found)
        return true;
    Search search{loadsSearched};
    dl_iterate_phdr(searchObject, &search);
    if (search.found)
        found = true;
    else if (search.loads != search.loadsSearched)
        loadsSearched = search.loads;
    return search.found;
}

} // namespace aira::client
