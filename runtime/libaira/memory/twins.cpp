#include "memory/twins.hpp"

#include "device/unwatched_copy.hpp"
#include "memory/foreign.hpp"

#include <emmintrin.h>
#include <sys/mman.h>

#include <bit>
#include <cstring>

namespace aira::memory {
namespace {

constexpr std::size_t kLineBytes = 64;
constexpr std::size_t kVectorBytes = sizeof(__m128i);
constexpr std::size_t kReadAheadBytes = 256 * kKiB;
/// Twins that this launch does not need are dropped once they take this much.
constexpr std::size_t kMaxIdleTwinBytes = 256 * kMiB;

/// A bit for each line that these offsets in a page touch.
std::uint64_t linesOf(Range offsets) {
    const Range lines = offsets.outward(kLineBytes);
    return ~std::uint64_t{0} >> (64 - lines.size() / kLineBytes) << (lines.begin / kLineBytes);
}

/// A bit for each of the 16 bytes at `offset` that is within `offsets` and differs.
[[gnu::no_sanitize("thread")]] unsigned differences(const std::byte* a, const std::byte* b, std::size_t offset,
                                                    Range offsets) {
    const __m128i equal = _mm_cmpeq_epi8(*reinterpret_cast<const __m128i_u*>(a + offset),
                                         *reinterpret_cast<const __m128i_u*>(b + offset));
    unsigned bits = ~_mm_movemask_epi8(equal) & 0xffff;
    if (offset < offsets.begin)
        bits &= ~0U << (offsets.begin - offset);
    if (offsets.end < offset + kVectorBytes)
        bits &= ~(~0U << (offsets.end - offset));
    return bits;
}

/// From the first to the last of these offsets at which two pages differ.
Range differingOffsets(const std::byte* a, const std::byte* b, Range offsets) {
    Range changed{kPageBytes, 0};
    for (std::size_t offset = roundDown(offsets.begin, kVectorBytes); offset < offsets.end; offset += kVectorBytes) {
        if (const unsigned bits = differences(a, b, offset, offsets))
            changed = {std::min<Address>(changed.begin, offset + std::countr_zero(bits)),
                       offset + std::bit_width(bits)};
    }
    return changed;
}

void storeChanges(std::byte* page, const std::byte* fresh, const std::byte* twin, Range offsets) {
    for (std::size_t offset = roundDown(offsets.begin, kVectorBytes); offset < offsets.end; offset += kVectorBytes) {
        for (unsigned bits = differences(fresh, twin, offset, offsets); bits != 0; bits &= bits - 1)
            page[offset + std::countr_zero(bits)] = fresh[offset + std::countr_zero(bits)];
    }
}

} // namespace

std::byte* Twins::allocatePage() {
    if (sparePages_.empty()) {
        // The closed pages on either side keep twins out of any mapping that is itself being twinned.
        const std::size_t bytes = std::clamp(twins_.size() * kPageBytes, kReadAheadBytes, 64 * kMiB);
        void* mapped = mmap(nullptr, bytes + 2 * kPageBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (mapped == MAP_FAILED)
            return nullptr;
        std::byte* first = static_cast<std::byte*>(mapped) + kPageBytes;
        if (mprotect(first, bytes, PROT_READ | PROT_WRITE) != 0) {
            munmap(mapped, bytes + 2 * kPageBytes);
            return nullptr;
        }
        madvise(first, bytes, MADV_HUGEPAGE);
        for (std::size_t offset = bytes; offset > 0; offset -= kPageBytes)
            sparePages_.push_back(first + offset - kPageBytes);
    }
    std::byte* page = sparePages_.back();
    sparePages_.pop_back();
    return page;
}

/// `page` holds the host's contents of at least the lines that `bytes` touches. False if there is no memory.
bool Twins::pushPage(Range bytes, const std::byte* page, std::vector<Transfer>& transfers) {
    const Address base = roundDown(bytes.begin, kPageBytes);
    const Range offsets{bytes.begin - base, bytes.end - base};
    Twin& twin = twins_[base];
    if (twin.contents == nullptr && (twin.contents = allocatePage()) == nullptr) {
        twins_.erase(base);
        return false;
    }
    const std::uint64_t lines = linesOf(offsets);
    const Range changed = (twin.validLines & lines) == lines ? differingOffsets(page, twin.contents, offsets)
                                                             : offsets.outward(kLineBytes);
    twin.validLines |= lines;
    if (!changed.empty()) {
        copyUnwatched(twin.contents + changed.begin, page + changed.begin, changed.size());
        transfers.push_back(link_.transfer({base + changed.begin, base + changed.end}, twin.contents + changed.begin));
    }
    return true;
}

bool Twins::pushForeign(Range bytes, std::vector<Transfer>& transfers) {
    const auto buffer = std::make_unique_for_overwrite<std::byte[]>(std::min(bytes.outward().size(), kReadAheadBytes));
    bool pushed = true;
    for (Range rest = bytes.outward(kLineBytes); !rest.empty();) {
        const Address base = roundDown(rest.begin, kPageBytes);
        const Range wanted = rest & Range::clamped(base, kReadAheadBytes);
        const Range read = Range::clamped(wanted.begin, readCarefully(wanted, &buffer[wanted.begin - base]));
        if (read.empty()) {
            rest.begin = base + kPageBytes;
            continue;
        }
        forEachPage(read & bytes,
                    [&](Address page, Range part) { pushed &= pushPage(part, &buffer[page - base], transfers); });
        rest.begin = read.end;
    }
    return pushed;
}

DeviceStatus Twins::push(const Ranges& bytes, const Ranges& foreign) {
    if (bytes.empty())
        return {};
    if (const std::size_t held = twins_.size() * kPageBytes;
        held > kMaxIdleTwinBytes && held > kMaxIdleTwinBytes + 4 * totalSize(outward(bytes)))
        forget(kEverywhere);

    std::vector<Transfer> transfers;
    bool pushed = true;
    const auto pushOwn = [&](const Ranges& own) {
        for (const Range range : own)
            forEachPage(range, [&](Address page, Range part) { pushed &= pushPage(part, pointerTo(page), transfers); });
    };
    if (foreign.empty()) {
        pushOwn(bytes);
    } else {
        pushOwn(subtract(bytes, foreign));
        for (const Range range : intersect(bytes, foreign))
            pushed &= pushForeign(range, transfers);
    }
    DeviceStatus status = pushed
                              ? link_.upload(transfers)
                              : DeviceStatus{DeviceStatus::Code::Refused, "the host has no memory to track its data"};
    if (!status.ok())
        forget(kEverywhere);
    return status;
}

DeviceStatus Twins::pull(const Ranges& bytes) {
    if (bytes.empty())
        return {};
    // The slack lets whole vectors be read at the ends of each range.
    const auto storage = std::make_unique_for_overwrite<std::byte[]>(totalSize(bytes) + kPageBytes + kVectorBytes);
    std::vector<Transfer> transfers;
    std::byte* next = &storage[kPageBytes];
    for (const Range range : bytes) {
        transfers.push_back(link_.transfer(range, next));
        next += range.size();
    }
    if (DeviceStatus status = link_.download(transfers, CopyCause::Launch); !status.ok())
        return status;

    const std::byte* fresh = &storage[kPageBytes];
    for (const Range range : bytes) {
        forEachPage(range, [&](Address page, Range part) {
            const Range offsets{part.begin - page, part.end - page};
            const auto twin = twins_.find(page);
            if (twin != twins_.end() && (~twin->second.validLines & linesOf(offsets)) == 0) {
                storeChanges(pointerTo(page), fresh - offsets.begin, twin->second.contents, offsets);
                std::memcpy(twin->second.contents + offsets.begin, fresh, part.size());
            }
            fresh += part.size();
        });
    }
    return {};
}

void Twins::forget(Range pages) {
    for (auto twin = twins_.lower_bound(pages.begin); twin != twins_.end() && twin->first < pages.end;) {
        sparePages_.push_back(twin->second.contents);
        twin = twins_.erase(twin);
    }
}

} // namespace aira::memory
