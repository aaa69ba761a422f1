#include "device/short_slices.hpp"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <utility>

namespace aira {
namespace {

constexpr std::uint64_t kShortestSlice = 100'000;

/// The kernel's sched_attr. Its header cannot be included beside glibc's.
struct Attributes {
    std::uint32_t size;
    std::uint32_t policy;
    std::uint64_t flags;
    std::int32_t nice;
    std::uint32_t priority;
    std::uint64_t slice;
    std::uint64_t deadline;
    std::uint64_t period;
};

/// Returns the one before.
std::uint64_t setSlice(std::uint64_t nanoseconds) {
    Attributes attributes{};
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 || attributes.policy != SCHED_OTHER)
        return 0;
    const std::uint64_t before = std::exchange(attributes.slice, nanoseconds);
    syscall(SYS_sched_setattr, 0, &attributes, 0);
    return before;
}

} // namespace

ShortSlices::ShortSlices() : usualNanoseconds_(setSlice(kShortestSlice)) {}

ShortSlices::~ShortSlices() {
    setSlice(usualNanoseconds_);
}

} // namespace aira
