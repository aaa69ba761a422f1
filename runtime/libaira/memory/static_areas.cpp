#include "memory/static_areas.hpp"

#include <aira/stub.h>
#include <link.h>

namespace aira::memory {
namespace {

/// Compilers align arrays to at most this, so a smaller gap between two is taken for padding.
constexpr std::size_t kLargestPadding = 64;

struct LoadedObject {
    Address inside = 0;
    std::vector<Range> segments{};
    Ranges writable{};
    bool isExecutable = true; ///< the loader lists it first
};

int describeIfItHolds(dl_phdr_info* info, std::size_t /*size*/, void* data) {
    auto& object = *static_cast<LoadedObject*>(data);
    std::vector<Range> segments;
    Ranges writable;
    Ranges sealed;
    for (const ElfW(Phdr) & header : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
        const Range range = Range::clamped(info->dlpi_addr + header.p_vaddr, header.p_memsz);
        if (header.p_type == PT_GNU_RELRO)
            append(sealed, range);
        if (header.p_type != PT_LOAD || (header.p_flags & PF_R) == 0)
            continue;
        segments.push_back(range);
        if ((header.p_flags & (PF_W | PF_X)) == PF_W)
            append(writable, range);
    }
    if (std::ranges::none_of(segments, [&](Range segment) { return segment.holds(object.inside); })) {
        object.isExecutable = false;
        return 0;
    }
    object.segments = std::move(segments);
    object.writable = subtract(writable, sealed);
    return 1;
}

/// Sorted. Those that overlap, as merged constants can, become one.
std::vector<Range> sortedGlobals(const aira_image& image) {
    std::vector<Range> all;
    for (const aira_global& global : std::span(image.globals, image.global_count)) {
        if (global.address != nullptr && global.size > 0)
            all.push_back(Range::clamped(addressOf(global.address), global.size));
    }
    for (const aira_array& array : std::span(image.arrays, image.arrays_end))
        all.push_back(Range::clamped(addressOf(array.address), array.size));
    std::ranges::sort(all, {}, &Range::begin);
    std::vector<Range> globals;
    for (const Range global : all) {
        if (!globals.empty() && globals.back().overlaps(global))
            globals.back().end = std::max(globals.back().end, global.end);
        else
            globals.push_back(global);
    }
    return globals;
}

Ranges guardablePages(const std::vector<Range>& globals, const Ranges& writable) {
    Ranges pages;
    for (const Range segment : writable) {
        Range stretch;
        for (const Range global : globals) {
            if (!segment.covers(global))
                continue;
            const bool large = global.size() >= kSmallestGuarded;
            if (large && !stretch.empty() && global.begin - stretch.end < kLargestPadding) {
                stretch.end = global.end;
                continue;
            }
            append(pages, stretch.inward());
            stretch = large ? global : Range{};
        }
        if (!stretch.empty() && segment.end - stretch.end < sizeof(void*))
            stretch.end = roundUp(segment.end, kPageBytes); // the rest of the segment's last page is unused
        append(pages, stretch.inward());
    }
    return pages;
}

} // namespace

StaticAreas findStaticAreas(const aira_image& image) {
    LoadedObject object{.inside = addressOf(&image)};
    dl_iterate_phdr(describeIfItHolds, &object);
    const std::vector<Range> globals = sortedGlobals(image);
    const Ranges guardable = guardablePages(globals, object.writable);

    StaticAreas found{.areas = {}, .inExecutable = object.isExecutable};
    for (Range rest : object.segments) {
        for (const Range global : globals) {
            if (!rest.covers(global))
                continue;
            if (rest.begin < global.begin)
                found.areas.push_back({.bounds = {rest.begin, global.begin}});
            Area area{.bounds = global, .oneObject = true};
            if (const Ranges pages = intersect(guardable, {global.outward()}); !pages.empty()) {
                area.guardable = pages.front();
                area.id = global.begin;
            }
            found.areas.push_back(area);
            rest.begin = global.end;
        }
        if (!rest.empty())
            found.areas.push_back({.bounds = rest});
    }
    return found;
}

} // namespace aira::memory
