#include "memory/closed_pages.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace aira::memory {
namespace {

constexpr std::size_t kLargestWrittenThroughProc = 64 * kKiB;

bool fillByMoving(Range pages, int protection, const PageSource& source) {
    Siding siding(pages);
    if (siding.begin() == nullptr)
        return false;
    const std::size_t bytes = pages.size();
    const int flags = MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP;
    if (mremap(pointerTo(pages.begin), bytes, bytes, flags, siding.begin()) == MAP_FAILED) {
        if (mmap(siding.begin(), bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
            return false;
        madvise(siding.begin(), bytes, MADV_HUGEPAGE);
    }
    if (mprotect(siding.begin(), bytes, PROT_READ | PROT_WRITE) != 0)
        return false;
    source(siding.begin());
    return mprotect(siding.begin(), bytes, protection) == 0 && siding.moveOnto(pages);
}

bool fillThroughProc(Range pages, const PageSource& source) {
    // Opened each time, since a program may close any descriptor and a fork changes what "self" means.
    const int descriptor = open("/proc/self/mem", O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    std::vector<std::byte> contents(pages.size());
    source(contents.data());
    const ssize_t written = pwrite(descriptor, contents.data(), contents.size(), static_cast<off_t>(pages.begin));
    close(descriptor);
    return written == static_cast<ssize_t>(contents.size());
}

} // namespace

Siding::Siding(Range pages)
    : bytes_(pages.size() + kHugePageBytes),
      mapped_(mmap(nullptr, bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {
    if (mapped_ != MAP_FAILED)
        begin_ = pointerTo(addressOf(mapped_) + (pages.begin - addressOf(mapped_)) % kHugePageBytes);
}

Siding::~Siding() {
    if (begin_ == nullptr)
        return;
    if (vacated_.empty()) {
        munmap(mapped_, bytes_);
        return;
    }
    // Another thread may already have been given the addresses that the pages left.
    munmap(mapped_, vacated_.begin - addressOf(mapped_));
    munmap(pointerTo(vacated_.end), addressOf(mapped_) + bytes_ - vacated_.end);
}

bool Siding::moveOnto(Range pages) {
    if (mremap(begin_, pages.size(), pages.size(), MREMAP_MAYMOVE | MREMAP_FIXED, pointerTo(pages.begin)) == MAP_FAILED)
        return false;
    vacated_ = Range::clamped(addressOf(begin_), pages.size());
    return true;
}

bool fillClosedPages(Range pages, int protection, const PageSource& source) {
    static bool procWorks = true;
    const bool small = pages.size() <= kLargestWrittenThroughProc;
    // Moving pages aside leaves empty ones behind, which must not be readable.
    if ((small && procWorks) || protection != PROT_NONE) {
        if ((procWorks = fillThroughProc(pages, source)))
            return true;
        if (protection != PROT_NONE)
            return false;
    }
    return fillByMoving(pages, protection, source) || fillThroughProc(pages, source);
}

} // namespace aira::memory
