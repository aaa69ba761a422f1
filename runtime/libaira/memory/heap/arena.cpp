#include "memory/heap/arena.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <string_view>
#include <tuple>

namespace aira::memory::heap {
namespace {

std::atomic<ReleaseHook> releaseHook = nullptr;
std::atomic<RetireHook> retireHook = nullptr;

bool mapExactly(Range pages, int protection) {
    void* wanted = pointerTo(pages.begin);
    void* mapped = mmap(wanted, pages.size(), protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    if (mapped != wanted && mapped != MAP_FAILED)
        munmap(mapped, pages.size()); // an old kernel took the address for a hint
    return mapped == wanted;
}

} // namespace

bool mapPages(Range pages) {
    // The CUDA driver looks for a large hole to reserve. A page at the far end keeps it out of the arena.
    static std::atomic<bool> fenced = false;
    if (!fenced.exchange(true))
        mapExactly({kArena.end - kPageBytes, kArena.end}, PROT_NONE);
    return pages.empty() || mapExactly(pages, PROT_READ | PROT_WRITE);
}

void unmapPages(Range pages) {
    if (!pages.empty())
        munmap(pointerTo(pages.begin), pages.size());
}

void reportInvalidFree() {
    constexpr std::string_view kMessage = "free(): double free or invalid pointer\n";
    std::ignore = write(STDERR_FILENO, kMessage.data(), kMessage.size());
    std::abort();
}

void setReleaseHook(ReleaseHook hook) {
    releaseHook = hook;
}

void announceRelease(Range pages, Contents contents) {
    if (const ReleaseHook hook = releaseHook.load(); hook != nullptr && !pages.empty())
        hook(pages, contents);
}

void setRetireHook(RetireHook hook) {
    retireHook = hook;
}

bool offerToRetire(Range pages, bool zeroed) {
    const RetireHook hook = retireHook.load();
    return hook != nullptr && hook(pages, zeroed);
}

} // namespace aira::memory::heap
