/// Puts device memory behind the mirror, and takes it away again when the device is full.
#pragma once

#include "memory/residency.hpp"
#include "memory/twins.hpp"

#include <array>

namespace aira::memory {

/// Device memory that launches use besides the program's data.
enum class Workspace : std::uint8_t { Partials, Scratch, Snapshot };

class Backing {
public:
    struct Buffer {
        DeviceAddress address = 0;
        std::size_t bytes = 0;
        bool fresh = false; ///< allocated by the latest call
    };

    Backing(Link& link, Residency& residency, Twins& twins) : link_(link), residency_(residency), twins_(twins) {}

    [[nodiscard]] std::size_t capacity() const;
    [[nodiscard]] std::size_t used() const { return usedBytes_; }

    /// Backs whole granules of host addresses, evicting what was used longest ago to make room. Where data
    /// `streams` through, what was used last goes instead: otherwise nothing would be left when its turn came again.
    DeviceStatus ensure(const Ranges& granules, bool streams = false);

    /// Backs these granules and no others, in as few pieces as can be. `kept` are those that had been backed already.
    DeviceStatus replaceWith(const Ranges& granules, Ranges& kept);

    /// Sets aside part of the capacity for another user of the device, in place of what was set aside before.
    DeviceStatus lend(std::size_t bytes);

    /// Makes a workspace at least this large, without evicting `kept`.
    DeviceStatus reserve(Workspace workspace, std::size_t bytes, const Ranges& kept, Buffer& buffer);

    /// Gives back the memory behind pages that are gone, if there is enough of it to be worth waiting for the device.
    DeviceStatus trim(Range pages);

    DeviceStatus evictEverything();

private:
    /// What one call backed, and so must be taken away together.
    struct Chunk {
        Range host;
        std::uint64_t lastUse = 0;
    };

    DeviceStatus backMissing(const Ranges& granules, std::size_t step);
    DeviceStatus evict(Chunk chunk);
    DeviceStatus release(Buffer& buffer);
    template <class Allocate>
    DeviceStatus withRoomFor(std::size_t bytes, const Ranges& kept, Allocate allocate);

    Link& link_;
    Residency& residency_;
    Twins& twins_;
    std::map<Address, Chunk> chunks_; ///< by their ends
    RangeSet occupied_;               ///< offsets in the mirror
    std::array<Buffer, 3> workspaces_;
    std::size_t usedBytes_ = 0; ///< what is lent too
    std::size_t lentBytes_ = 0;
    std::uint64_t clock_ = 0;
    bool streams_ = false;
};

} // namespace aira::memory
