#include "memory/heap/huge_pages.hpp"

#include <sys/mman.h>
#include <sys/sysinfo.h>

#include <atomic>

namespace aira::memory::heap {
namespace {

constinit std::atomic<std::size_t> maxAskedBytes = 0;

} // namespace

void allowHugePages() {
    struct sysinfo machine{};
    maxAskedBytes = sysinfo(&machine) == 0 ? machine.totalram * machine.mem_unit / 4 : 0;
}

void adviseHugePages(Range pages, std::size_t askedBytes) {
    if (askedBytes <= maxAskedBytes)
        madvise(pointerTo(pages.begin), pages.size(), MADV_HUGEPAGE);
}

} // namespace aira::memory::heap
