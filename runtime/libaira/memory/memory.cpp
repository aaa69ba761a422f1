#include "memory/memory.hpp"

#include "device/unwatched_copy.hpp"
#include "memory/foreign.hpp"
#include "memory/heap/huge_pages.hpp"
#include "memory/heap/slabs.hpp"
#include "memory/manager.hpp"
#include "memory/static_areas.hpp"

namespace aira::memory {
namespace {

constexpr std::size_t kRememberedLoads = 1024;

std::int64_t signExtended(std::uint64_t value, std::size_t bytes) {
    const std::size_t unused = 64 - 8 * bytes;
    return static_cast<std::int64_t>(value << unused) >> unused;
}

/// A bound or a pointer often shares a page with data that kernels write. Remembering it saves fetching that page
/// before every launch.
std::int64_t loadResident(Manager& manager, Range bytes) {
    const std::pair key(bytes.begin, bytes.size());
    const auto known = manager.loads.find(key);
    if (known != manager.loads.end() && manager.residency.watchedSince(bytes, known->second.second))
        return known->second.first;

    manager.residency.fetch(bytes.outward(), CopyCause::Launch);
    std::uint64_t raw = 0;
    copyUnwatched(&raw, pointerTo(bytes.begin), bytes.size());
    const std::int64_t value = signExtended(raw, bytes.size());
    if (manager.loads.size() >= kRememberedLoads)
        manager.loads.clear();
    if (const std::optional<std::uint64_t> stamp = manager.residency.watch(bytes))
        manager.loads[key] = {value, *stamp};
    return value;
}

} // namespace

void configure(const Options& options) {
    Locked()->link.options = options;
}

void allowHugePages() {
    heap::allowHugePages();
}

void finishLaunches() {
    if (flags.launchesPending.load(std::memory_order_acquire) && heldManager() == nullptr)
        Locked()->finishLaunches();
}

void addImage(const aira_image& image) {
    StaticAreas found = findStaticAreas(image); // takes the loader's lock, which comes before ours
    const Locked manager;
    manager->space.addImage(image, std::move(found.areas), found.inExecutable);
    if ((image.flags & AIRA_IMAGE_NO_PROTECTION) != 0)
        manager->forbidProtection();
}

void removeImage(const aira_image& image) {
    const Locked manager;
    manager->finishLaunches();
    // This may be the program's exit, and other libraries' destructors can still read the globals.
    for (const Range pages : manager->space.removeImage(image)) {
        manager->residency.reclaim(pages, CopyCause::Eviction);
        manager->residency.wiring().unwire(pages);
    }
    for (const aira_kernel& kernel : std::span(image.kernels, image.kernel_count)) {
        manager->footprints.forget(kernel);
        for (const aira_variant& variant : std::span(kernel.variants, kernel.variant_count))
            manager->entries.erase(&variant);
    }
    if (flags.deviceState == DeviceState::Ready) {
        for (const aira_module& module : std::span(image.modules, image.module_count))
            manager->link.device->unload(module);
    }
}

std::optional<Object> objectAt(std::uintptr_t address) {
    return Locked()->space.objectAt(address);
}

std::size_t smallObjects() {
    return heap::slotsHandedOut();
}

std::optional<std::int64_t> load(std::uintptr_t address, std::size_t bytes) {
    const Range range = Range::clamped(address, bytes);
    if (address < kLowestAddress || range.size() != bytes || bytes == 0 || bytes > sizeof(std::uint64_t))
        return std::nullopt;
    const Locked manager;
    const std::optional<Location> location = manager->space.locate(address);
    const bool readable = stackAbove(addressOf(__builtin_frame_address(0))).covers(range) ||
                          (location && location->area.bounds.covers(range));
    const bool direct = readable && !manager->space.restrictions().overlaps(range);
    if (direct && manager->residency.states().overlaps(range))
        return loadResident(*manager, range);

    manager->residency.fetch(range.outward(), CopyCause::Launch);
    std::uint64_t raw = 0;
    if (direct)
        copyUnwatched(&raw, pointerTo(address), bytes);
    else if (readCarefully(range, reinterpret_cast<std::byte*>(&raw)) != bytes)
        return std::nullopt;
    return signExtended(raw, bytes);
}

Object stackOfProgram(const void* floor) {
    const InsideRuntime inside;
    const Range stack = stackAbove(addressOf(floor));
    if (stack.empty()) {
        // A coroutine. Signals could not be delivered if its stack were protected.
        const Locked manager;
        if (const std::optional<Location> location = manager->space.locate(addressOf(floor)))
            manager->escape(location->object.outward());
    }
    return {stack.begin, stack.size()};
}

FootprintPtr resolve(const aira_kernel& kernel, std::span<const std::optional<std::int64_t>> values, Object stack) {
    return Locked()->footprints.resolve(kernel, values, Range::clamped(stack.begin, stack.size));
}

bool lendDeviceMemory(std::uint64_t bytes) {
    const Locked manager;
    if (deviceState() != DeviceState::Ready)
        return false;
    const DeviceStatus status = manager->backing.lend(bytes);
    manager->check(status);
    return status.ok();
}

void wireWhatHasPaid(const Footprint* expected) {
    const Locked manager;
    manager->wireWhatHasPaid();
    // Wiring only what has crossed would leave a slow edge wherever the device's share grows.
    if (expected != nullptr && manager->residency.wiring().hasWireIn(expected->guardable)) {
        manager->residency.wiring().expect(expected->guardable);
        manager->wireWhatHasPaid();
    }
}

std::uint64_t wirableBytes() {
    const Locked manager;
    return manager->residency.wiring().limit(*manager);
}

std::uint64_t backedBytes(const Footprint& footprint) {
    return totalSize(outward(unite(footprint.bytes, footprint.guardable), Locked()->link.mirror.granule));
}

std::uint64_t comparedBytes(const Footprint& footprint) {
    return totalSize(unite(subtract(footprint.written, footprint.filled), footprint.foreign));
}

std::uint64_t contestedBytes(const Footprint& a, const Footprint& b) {
    return totalSize(intersect(a.contestedWith(b), a.bytes));
}

std::uint64_t deviceCapacity() {
    const Locked manager;
    return manager->link.device ? manager->backing.capacity() : UINT64_MAX;
}

const FootprintSummary& summary(const Footprint& footprint) {
    return footprint.summary;
}

bool groupsAreDisjoint(Footprint& footprint) {
    const Locked manager;
    if (!footprint.disjoint)
        footprint.disjoint = footprint.groupsAreDisjoint();
    return *footprint.disjoint;
}

bool rowsAreApart(Footprint& footprint) {
    const Locked manager;
    if (!footprint.rowsApart)
        footprint.rowsApart = footprint.rowsAreApart();
    return *footprint.rowsApart;
}

bool isReused(const Footprint& footprint) {
    const Locked manager;
    return footprint.reused;
}

Traffic traffic(Footprint& footprint) {
    const Locked manager;
    const Residency& residency = manager->residency;
    if (footprint.trafficAt != residency.epoch()) {
        footprint.trafficAt = residency.epoch();
        const Plan plan = footprint.makePlan(residency, manager->unprotectable(footprint));
        const Ranges missing = subtract(plan.guarded, residency.states().within(plan.guarded));
        footprint.traffic = {.toDevice = totalSize(subtract(missing, footprint.overwritten)),
                             .toHost = totalSize(residency.states().within(plan.guarded, Residency::State::Device)),
                             .everyLaunch = totalSize(plan.loose) + totalSize(plan.looseWritten)};
    }
    return footprint.traffic;
}

bool anythingResident() {
    return flags.anythingResident.load(std::memory_order_acquire);
}

void bringHome(Footprint& footprint) {
    const Locked manager;
    for (const Range pages : outward(footprint.written))
        manager->residency.reclaim(pages, CopyCause::BringHome);
    for (const Range pages : outward(footprint.bytes))
        manager->residency.fetch(pages, CopyCause::BringHome);
}

} // namespace aira::memory
