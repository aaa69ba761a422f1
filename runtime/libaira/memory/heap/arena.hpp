/// Where the heap lives.
///
/// The arena is a fixed stretch of addresses that Linux never hands out by itself, and that folds onto neither the
/// executable, the stack nor the mapping area in a device's mirror. It is not reserved, since that would count against
/// `ulimit -v`: pieces are mapped as they are needed, and if that fails the allocation goes to libc instead.
#pragma once

#include "memory/range.hpp"

namespace aira::memory::heap {

#ifdef __SANITIZE_THREAD__ // ThreadSanitizer leaves programs only the lowest 512 GiB
constexpr Range kArena{0x0040'0000'0000, 0x0060'0000'0000};
#else
constexpr Range kArena{0x2800'0000'0000, 0x2a00'0000'0000};
#endif

constexpr Range kSlabZone{kArena.begin, kArena.begin + kArena.size() / 4};
constexpr Range kSlabRecordZone{kSlabZone.end, kArena.begin + kArena.size() / 2};
constexpr Range kParkingZone{kSlabRecordZone.end, kSlabRecordZone.end + 64 * kMiB};
constexpr Range kBlockZone{kParkingZone.end, kArena.end - kHugePageBytes};

/// Maps fresh, zeroed pages. False if there is no memory, or something else is there.
bool mapPages(Range pages);
void unmapPages(Range pages);

/// Ends the program as libc does when it is given a pointer that it did not hand out.
[[noreturn]] void reportInvalidFree();

enum class Contents : std::uint8_t { Dead, Needed };

/// Called, with no heap lock held, before the heap reuses, unmaps or moves pages that a lookup has seen.
using ReleaseHook = void (*)(Range pages, Contents contents);
void setReleaseHook(ReleaseHook hook);
void announceRelease(Range pages, Contents contents);

/// Asked, with no heap lock held, whether a freed block's pages are best left where they are: on a device. If so, their
/// contents are dead, and with `zeroed` they are zeros.
using RetireHook = bool (*)(Range pages, bool zeroed);
void setRetireHook(RetireHook hook);
bool offerToRetire(Range pages, bool zeroed);

} // namespace aira::memory::heap
