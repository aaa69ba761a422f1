#include "memory/tables.hpp"

#include "memory/foreign.hpp"
#include "memory/heap/arena.hpp"
#include "memory/heap/huge_pages.hpp"

#include <array>
#include <cstring>

namespace aira::memory {
namespace {

constexpr std::size_t kWordsPerPart = kPageBytes / sizeof(Address);

/// Among words that are only scanned in case they are pointers there can be other threads' data.
[[gnu::no_sanitize("thread")]] void gather(const std::byte* from, std::size_t stride, std::span<Address> words) {
    using Unaligned [[gnu::aligned(1), gnu::may_alias]] = Address;
    for (Address& word : words) {
        word = *reinterpret_cast<const Unaligned*>(from);
        from += stride;
    }
}

} // namespace

void Tables::load(Part& part, Address* words) {
    const Range bytes = part.bytes();
    std::array<std::byte, kPageBytes> copy;
    if (!part.careful && residency_->readWatched(bytes, copy.data())) {
        part.watchedSince = residency_->watchesEnded();
        return gather(copy.data(), part.stride, {words, part.count});
    }
    // Tables that lie among the rows which a kernel has written would otherwise come home a page at a time.
    for (const Range away : residency_->states().within({bytes.outward()}, Residency::State::Device))
        residency_->fetch(windows_.choose(away.begin, kEverywhere), CopyCause::Launch);
    residency_->fetch(bytes.outward(), CopyCause::Launch);
    if (part.careful) {
        copy = {};
        readCarefully(bytes, copy.data());
        gather(copy.data(), part.stride, {words, part.count});
    } else {
        // Other kernels may read a little more of the same table.
        const auto location = heap::kSlabZone.covers(bytes) ? space_->locate(bytes.begin) : std::nullopt;
        part.watchedSince =
            residency_->watch(location && location->object.covers(bytes) ? location->object & bytes.outward() : bytes);
        gather(pointerTo(part.first), part.stride, {words, part.count});
    }
}

void Tables::read(Range bytes, Address first, std::size_t stride, bool foreign) {
    // Moves to the lowest position in the range.
    if (first >= bytes.begin)
        first = bytes.begin + (first - bytes.begin) % stride;
    else
        first = bytes.begin + (stride - (bytes.begin - first) % stride) % stride;
    if (first + sizeof(Address) > bytes.end)
        return;
    const bool careful = foreign || space_->restrictions().overlaps(bytes);
    const std::size_t perPart = std::min((kPageBytes - sizeof(Address)) / stride + 1, kWordsPerPart);
    std::size_t left = (bytes.end - first - sizeof(Address)) / stride + 1;
    if (words_.empty()) {
        words_.reserve(left);
        // Page faults would take longer than the reading.
        if (const std::size_t room = left * sizeof(Address); room > 2 * kHugePageBytes)
            heap::adviseHugePages(Range::clamped(addressOf(words_.data()), room).inward(), 1);
    }
    while (left > 0) {
        const auto count = static_cast<std::uint32_t>(std::min(left, perPart));
        Part& part = parts_.emplace_back(Part{first, stride, words_.size(), count, careful});
        words_.resize(words_.size() + count);
        load(part, &words_[part.wordIndex]);
        first += count * stride;
        left -= count;
    }
}

bool Tables::unchanged() {
    windows_.reset();
    if (watchesEnded_ != residency_->watchesEnded()) {
        watchesEnded_ = residency_->watchesEnded();
        unwatched_.clear();
        for (std::size_t index = 0; index < parts_.size(); ++index) {
            const Part& part = parts_[index];
            if (!part.watchedSince || !residency_->watchedSince(part.bytes(), *part.watchedSince))
                unwatched_.push_back(index);
        }
    }
    std::array<Address, kWordsPerPart> current;
    for (const std::size_t index : unwatched_) {
        Part& part = parts_[index];
        load(part, current.data());
        if (std::memcmp(current.data(), &words_[part.wordIndex], part.count * sizeof(Address)) != 0)
            return false;
    }
    std::erase_if(unwatched_, [&](std::size_t index) { return parts_[index].watchedSince.has_value(); });
    return true;
}

} // namespace aira::memory
