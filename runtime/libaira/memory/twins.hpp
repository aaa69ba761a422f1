/// Keeps bytes right that cannot be protected, by comparing them at every launch.
///
/// A *twin* is a host copy of what the device holds for a page. Before a launch, bytes that differ from the twin are
/// uploaded. After it, bytes that the kernel may have written are downloaded, and only those that differ from the twin
/// are stored. So whatever other threads wrote in between survives, however close it is, and the twin stays true
/// whatever becomes of the memory itself.
#pragma once

#include "memory/link.hpp"

#include <map>

namespace aira::memory {

class Twins {
public:
    explicit Twins(Link& link) : link_(link) {}

    /// Brings the device's copy of backed bytes up to date. Those in `foreign` may turn out not to be readable.
    DeviceStatus push(const Ranges& bytes, const Ranges& foreign);
    /// Stores what the device has changed in bytes that were pushed. On failure nothing is stored.
    DeviceStatus pull(const Ranges& bytes);
    /// For when the device's copy changes by any other means.
    void forget(Range pages);

private:
    struct Twin {
        std::byte* contents = nullptr;
        std::uint64_t validLines = 0; ///< a bit for each 64 bytes
    };

    bool pushPage(Range bytes, const std::byte* page, std::vector<Transfer>& transfers);
    bool pushForeign(Range bytes, std::vector<Transfer>& transfers);
    std::byte* allocatePage();

    Link& link_;
    std::map<Address, Twin> twins_; ///< by page
    std::vector<std::byte*> sparePages_;
};

} // namespace aira::memory
