/// Which side holds the newest copy of each page, and the protection that keeps the host honest about it.
///
/// A page is in one of three states:
///
///     state    host's copy   device's copy   protection
///     Host     newest        out of date     none: this is every page that is not listed here
///     Shared   newest        newest          read-only
///     Device   out of date   newest          no access
///
/// A launch shares the pages that it reaches, and afterwards hands over those that it may have written. A host read of
/// a Device page faults and fetches it; a host write of any resident page faults and reclaims it.
///
/// Two orders make this safe for threads that know nothing of it. A page becomes read-only *before* it is uploaded, so
/// no write can slip in behind the copy. And a page opens only *after* its data has arrived. A thread that writes next
/// to a running kernel's output therefore waits in its fault, and then writes to a page that holds that output.
#pragma once

#include "memory/link.hpp"
#include "memory/range_map.hpp"
#include "memory/wiring.hpp"

#include <array>
#include <map>

namespace aira::memory {

class Residency {
public:
    enum class State : std::uint8_t { Shared, Device };

    explicit Residency(Link& link) : link_(link) {}

    [[nodiscard]] Wiring& wiring() { return wiring_; }
    [[nodiscard]] const RangeMap<State>& states() const { return states_; }
    [[nodiscard]] bool holdsOnlyCopies() const { return devicePageBytes_ > 0; }

    /// Changes whenever any page's state does, or `invalidatePlans` is called.
    [[nodiscard]] std::uint64_t epoch() const { return epoch_; }
    void invalidatePlans() { ++epoch_; }

    /// Host to Shared, for backed pages. Those in `unread` are not uploaded, so the caller must either have a kernel
    /// overwrite them or reclaim them. Those in `surrendered` may go straight on to Device. On failure nothing has
    /// changed.
    DeviceStatus share(const Ranges& pages, const Ranges& unread, const Ranges& surrendered = {});
    /// Shared to Device.
    void handOver(const Ranges& pages);
    /// Device to Shared. `object` is for the observer.
    void fetch(Range pages, CopyCause cause, ObjectId object = 0);
    /// Any state to Host.
    void reclaim(Range pages, CopyCause cause, ObjectId object = 0);
    /// Any state to Host, where nobody needs the contents.
    void discard(Range pages);
    /// Nobody needs what the resident ones among these pages hold. They stay as they are, for a kernel that `revive`s
    /// or shares them. But if the host asks for one first, they are all discarded instead of fetched.
    void declareDead(Range pages);
    void revive(const Ranges& pages);
    /// Calls `work`, if it can, with pages closed whatever their state. Threads that touch them wait for the lock.
    void whileClosed(Range pages, const std::function<void()>& work);

    /// Watching spares those who have read bytes, such as a pointer table, from reading them again. It ends when the
    /// host takes a page back, or when a kernel may write those very bytes; other writes to the page do not matter.
    /// Returns a stamp, or nothing if the bytes are not all resident.
    std::optional<std::uint64_t> watch(Range bytes);
    /// Among small allocations, rows share pages with their tables and take them to the device. So a watch keeps a copy
    /// there, which this reads. False if not all the bytes are watched. Their pages must be on the host for `watch`.
    bool readWatched(Range bytes, std::byte* to) const;
    [[nodiscard]] bool watchedSince(Range bytes, std::uint64_t stamp) const;
    [[nodiscard]] Ranges watched(const Ranges& bytes) const { return watches_.within(bytes); }
    void endWatches(Range bytes);
    /// Change whenever some watch ends, and whenever one begins.
    [[nodiscard]] std::uint64_t watchesEnded() const { return watchesEnded_; }
    [[nodiscard]] std::uint64_t watchesBegun() const { return watchesBegun_; }

private:
    [[nodiscard]] Range widened(Range pages) const;
    [[nodiscard]] bool tooFragmented(std::size_t moreRuns) const;
    void download(Range pages, int protection, CopyCause cause, ObjectId object);
    void downloadByBackDoor(Range pages, int protection, CopyCause cause, ObjectId object);
    void discardDead(Range pages);
    void open(Range pages, CopyCause cause);
    void setState(Range pages, std::optional<State> state);

    Link& link_;
    Wiring wiring_;
    RangeMap<State> states_;
    RangeSet dead_;
    std::size_t devicePageBytes_ = 0;
    std::uint64_t epoch_ = 1;
    RangeMap<std::uint64_t> watches_;                                   ///< what `watchesEnded_` was when each began
    std::map<Address, std::array<std::byte, kPageBytes>> watchedPages_; ///< right only where they are watched
    std::uint64_t watchesEnded_ = 1;
    std::uint64_t watchesBegun_ = 1;
};

} // namespace aira::memory
