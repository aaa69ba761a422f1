#include "memory/host_access.hpp"

#include "memory/manager.hpp"

#include <sys/mman.h>

namespace aira::memory {

void allowProtection() {
    const Locked manager;
    manager->faultsReachUs = true;
    manager->residency.invalidatePlans();
}

void SystemCallBuffers::add(Range bytes, bool written) {
    if (bytes.empty() || bytes.begin < kLowestAddress)
        return;
    const Range pages = bytes.outward();
    pins_.add(pages);
    if (!flags.protectionInUse)
        return;
    const Locked manager;
    if (!manager->residency.states().overlaps(pages))
        return;
    const std::optional<Location> location = manager->space.locate(bytes.begin);
    const ObjectId object = location ? location->area.id : 0;
    if (written)
        manager->residency.reclaim(pages, CopyCause::HostTouch, object);
    else
        manager->residency.fetch(pages, CopyCause::HostTouch, object);
}

void SystemCallBuffers::mayUse(Address argument, std::size_t bytes) {
    if (argument < kLowestAddress || argument >= kAddressLimit)
        return;
    Range range = Range::clamped(argument, bytes);
    if (bytes > kPageBytes) {
        const std::optional<Location> location = Locked()->space.locate(argument);
        if (!location)
            return;
        range = range & location->object;
    }
    mayReplace(pointerTo(range.begin), range.size());
}

void SystemCallBuffers::mayReplace(const void* buffer, std::size_t bytes) {
    writes(buffer, bytes);
    if (flags.protectionInUse)
        Locked()->residency.wiring().unwire(Range::clamped(addressOf(buffer), bytes));
}

void noteEscape(Range bytes) {
    if (!bytes.empty())
        Locked()->escape(bytes.outward());
}

void noteMapping(Range bytes) {
    Locked()->space.addMapping(bytes);
}

bool noteUnmapping(Range pages, bool keepContents) {
    const Locked manager;
    manager->release(pages, keepContents);
    return manager->space.removeMapping(pages);
}

void noteProtection(Range pages, int protection) {
    std::optional<Permission> permission;
    if ((protection & PROT_READ) == 0)
        permission = Permission::Nothing;
    else if ((protection & PROT_WRITE) == 0)
        permission = Permission::Reading;
    else if (protection != (PROT_READ | PROT_WRITE))
        permission = Permission::Everything;
    const Locked manager;
    manager->residency.reclaim(pages, CopyCause::HostTouch);
    manager->space.restrict(pages, permission);
}

} // namespace aira::memory
