#include "protocol/lease.hpp"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <cerrno>
#include <climits>
#include <cstring>

namespace aira::protocol {
namespace {

std::shared_ptr<LeasePage> mapPage(int file) {
    void* address = mmap(nullptr, sizeof(LeasePage), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (address == MAP_FAILED)
        return nullptr;
    return {static_cast<LeasePage*>(address), [](LeasePage* page) { munmap(page, sizeof(LeasePage)); }};
}

} // namespace

std::uint32_t LeasePage::publish(const LeaseGrant& value, std::uint32_t previous) {
    sequence.store(previous + 1, std::memory_order_relaxed);
    std::atomic_thread_fence(std::memory_order_release);
    grant.store(value);
    sequence.store(previous + 2, std::memory_order_release);
    return previous + 2;
}

std::optional<LeaseGrant> LeasePage::readIfNewer(std::uint32_t& seen) const {
    const std::uint32_t before = sequence.load(std::memory_order_acquire);
    if (before == seen || before % 2 != 0)
        return std::nullopt;
    const LeaseGrant value = grant.load();
    std::atomic_thread_fence(std::memory_order_acquire);
    if (sequence.load(std::memory_order_relaxed) != before)
        return std::nullopt;
    seen = before;
    return value;
}

void LeasePage::setGpuClosed(bool closed) {
    if (gpuClosed.exchange(closed ? 1 : 0) != 0 && !closed)
        syscall(SYS_futex, &gpuClosed, FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0);
}

void LeasePage::waitWhileGpuClosed(std::chrono::nanoseconds longest) {
    const timespec timeout{longest.count() / std::nano::den, longest.count() % std::nano::den};
    if (const std::uint32_t closed = gpuClosed.load(); closed != 0)
        syscall(SYS_futex, &gpuClosed, FUTEX_WAIT, closed, &timeout, nullptr, 0);
}

tl::expected<NewLease, std::string> createLease() {
    NewLease lease{nullptr, Descriptor(memfd_create("aira-lease", MFD_CLOEXEC | MFD_ALLOW_SEALING))};
    const int file = lease.file.get();
    if (lease.file && ftruncate(file, sizeof(LeasePage)) == 0 &&
        fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0)
        lease.page = mapPage(file);
    if (!lease.page)
        return tl::make_unexpected(std::string("cannot create a lease: ") + std::strerror(errno));
    lease.page->version = kLeaseVersion;
    return lease;
}

std::shared_ptr<LeasePage> mapLease(const Descriptor& file) {
    const int seals = fcntl(file.get(), F_GET_SEALS);
    struct stat status{};
    if (seals < 0 || (seals & F_SEAL_SHRINK) == 0 || fstat(file.get(), &status) != 0 ||
        status.st_size < static_cast<off_t>(sizeof(LeasePage)))
        return nullptr;
    auto page = mapPage(file.get());
    return page && page->version == kLeaseVersion ? page : nullptr;
}

} // namespace aira::protocol
