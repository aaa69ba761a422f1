#include "memory/footprint.hpp"

#include "memory/heap/arena.hpp"
#include "memory/layout.hpp"

namespace aira::memory {
namespace {

/// For each kernel. Enough for the levels of a multigrid solver times its arrays, unless their tables are huge.
constexpr std::size_t kMaxCached = 64;
constexpr std::size_t kAlwaysCached = 6;
constexpr std::size_t kMaxCachedWords = std::size_t{1} << 20;

/// Joins runs of pages across the unused ends of slabs, since every run costs a mapping and a transfer.
Ranges bridged(const Ranges& pages) {
    const std::size_t gap = pages.size() > 1024 ? 256 * kKiB : pages.size() > 8 ? 4 * kPageBytes : 0;
    Ranges joined;
    for (const Range range : pages) {
        if (!joined.empty() && range.begin - joined.back().end <= gap &&
            heap::kSlabZone.covers({joined.back().begin, range.end}))
            joined.back().end = range.end;
        else
            joined.push_back(range);
    }
    return joined;
}

/// Whether an unknown pointer is unknown only because it lies in memory that cannot be read. Then the kernel cannot
/// load it either, and so never follows it.
bool restsOnFailedLoad(const aira_kernel& kernel, std::span<const std::optional<std::int64_t>> values,
                       std::int32_t index) {
    if (index == AIRA_NONE || values[index])
        return false;
    const aira_expression& expression = kernel.expressions[index];
    if (expression.op == AIRA_OP_LOAD)
        return (expression.a != AIRA_NONE && values[expression.a]) || restsOnFailedLoad(kernel, values, expression.a);
    return expression.op == AIRA_OP_ADD &&
           (restsOnFailedLoad(kernel, values, expression.a) || restsOnFailedLoad(kernel, values, expression.b));
}

std::size_t hashOf(std::span<const AccessValues> values) {
    std::size_t hash = 0;
    for (const AccessValues& value : values)
        hash = (hash + value.pointer) * 0x9e3779b97f4a7c15 + value.offsets.begin.value_or(0) * 31 +
               value.offsets.end.value_or(0);
    return hash;
}

template <class Item>
void putFirst(std::vector<Item>& items, typename std::vector<Item>::iterator item) {
    std::rotate(items.begin(), item, item + 1);
}

std::size_t tableWords(const Reach& reach) {
    return reach.tableWords();
}

std::size_t tableWords(const Footprint& footprint) {
    std::size_t words = 0;
    for (const std::shared_ptr<Reach>& reach : footprint.reaches)
        words += reach->tableWords();
    return words;
}

template <class Item>
void insertFirst(std::vector<std::shared_ptr<Item>>& items, std::shared_ptr<Item> item) {
    items.insert(items.begin(), std::move(item));
    std::size_t kept = 0;
    for (std::size_t words = 0; kept < std::min(items.size(), kMaxCached); ++kept) {
        if ((words += tableWords(*items[kept])) > kMaxCachedWords && kept >= kAlwaysCached)
            break;
    }
    items.resize(kept);
}

} // namespace

bool Footprint::groupsAreDisjoint() const {
    bool result = true;
    forEachAccess([&](const AccessReach& writer, const aira_access& writing) {
        if ((writing.flags & AIRA_ACCESS_WRITE) == 0)
            return;
        forEachAccess([&](const AccessReach& other, const aira_access& access) {
            // What is taken has far fewer pieces, and mostly settles it.
            result = result && (access.group == writing.group || intersect(writer.taken, other.taken).empty() ||
                                intersect(writer.meant, other.meant).empty());
        });
    });
    return result;
}

bool Footprint::rowsAreApart() const {
    const std::span accesses(kernel->accesses, kernel->access_count);
    std::vector<bool> leadsToWrites(accesses.size());
    for (const aira_access& access : accesses) {
        for (std::int32_t table = (access.flags & AIRA_ACCESS_WRITE) != 0 ? access.through : AIRA_NONE;
             table != AIRA_NONE; table = accesses[table].through)
            leadsToWrites[table] = true;
    }
    bool result = true;
    forEachAccess([&](const AccessReach& one, const aira_access& access) {
        if (access.through == AIRA_NONE || !leadsToWrites[access.through])
            return;
        const auto begin = values[one.access].offsets.begin;
        for (std::size_t other = 0; other < accesses.size(); ++other) {
            const auto end = values[other].offsets.end;
            if (accesses[other].through == access.through)
                result = result && begin && end && __int128_t{*end} - *begin <= __int128_t{one.spacing};
        }
    });
    return result;
}

Ranges Footprint::contestedWith(const Footprint& other) const {
    return unite(intersect(outward(bytes), outward(other.written)), intersect(outward(written), outward(other.bytes)));
}

Plan Footprint::makePlan(const Residency& residency, const Ranges& excluded) const {
    Plan made;
    // A page that is resident for another kernel's sake serves this one too, however little of it is needed.
    made.guarded = subtract(unite(residency.states().within(outward(bytes)), guardable), excluded);
    made.guardedWritten = intersect(bridged(outward(written)), made.guarded);
    made.loose = subtract(bytes, made.guarded);
    made.looseWritten = subtract(written, made.guarded);
    return made;
}

FootprintPtr FootprintCache::resolve(const aira_kernel& kernel, std::span<const std::optional<std::int64_t>> values,
                                     Range stack) {
    const auto valueOf = [&](std::int32_t index) { return index == AIRA_NONE ? std::nullopt : values[index]; };
    values_.clear();
    for (const aira_access& access : std::span(kernel.accesses, kernel.access_count)) {
        const std::optional<std::int64_t> pointer = valueOf(access.pointer);
        const bool known = pointer || access.through != AIRA_NONE || restsOnFailedLoad(kernel, values, access.pointer);
        values_.push_back({static_cast<Address>(pointer.value_or(0)),
                           {valueOf(access.begin), valueOf(access.end)},
                           known,
                           valueOf(access.fills) > 0});
    }
    return lookUp(kernel, stack);
}

FootprintPtr FootprintCache::refresh(const Footprint& footprint) {
    values_ = footprint.values;
    return lookUp(*footprint.kernel, footprint.stack);
}

FootprintPtr FootprintCache::lookUp(const aira_kernel& kernel, Range stack) {
    KernelCache& cache = kernels_[&kernel];
    const std::size_t hash = hashOf(values_);
    const auto cached = std::ranges::find_if(cache.footprints, [&](const FootprintPtr& footprint) {
        return footprint->hash == hash && footprint->stack == stack && footprint->values == values_;
    });
    if (cached != cache.footprints.end()) {
        if ((*cached)->layoutEpoch == layout::epoch() && std::ranges::all_of((*cached)->reaches, &Reach::isCurrent)) {
            (*cached)->reused = true;
            putFirst(cache.footprints, cached);
            return cache.footprints.front();
        }
        cache.footprints.erase(cached);
    }

    auto footprint = std::make_shared<Footprint>();
    footprint->kernel = &kernel;
    footprint->values = values_;
    footprint->hash = hash;
    footprint->stack = stack;
    footprint->layoutEpoch = layout::epoch();
    for (std::size_t root = 0; root < kernel.access_count; ++root) {
        if (kernel.accesses[root].through == AIRA_NONE)
            footprint->reaches.push_back(reachFor(cache, kernel, root, stack));
    }
    combine(*footprint);
    insertFirst(cache.footprints, footprint);
    return footprint;
}

std::shared_ptr<Reach> FootprintCache::reachFor(KernelCache& cache, const aira_kernel& kernel, std::size_t root,
                                                Range stack) {
    const auto cached = std::ranges::find_if(
        cache.reaches, [&](const std::shared_ptr<Reach>& reach) { return reach->answers(root, values_, stack); });
    std::shared_ptr<Reach> outdated; // keeps its long tables for the next
    if (cached != cache.reaches.end()) {
        if ((*cached)->isCurrent()) {
            putFirst(cache.reaches, cached);
            return cache.reaches.front();
        }
        outdated = *cached;
        cache.reaches.erase(cached);
    }
    auto reach = std::make_shared<Reach>(kernel, root, values_, stack, space_, residency_, longTables_);
    if (reach->tableWords() > 0)
        insertFirst(cache.reaches, reach);
    return reach;
}

void FootprintCache::combine(Footprint& footprint) const {
    FootprintSummary& summary = footprint.summary;
    Ranges meantRead;
    Ranges needed;
    footprint.forEachAccess([&](const AccessReach& reach, const aira_access& access) {
        const auto add = [](Ranges& to, const Ranges& ranges) {
            if (!ranges.empty())
                to = unite(to, ranges);
        };
        const bool writes = (access.flags & AIRA_ACCESS_WRITE) != 0;
        const bool fills = footprint.values[reach.access].fills;
        add(footprint.bytes, reach.taken);
        add(footprint.guardable, reach.guardable);
        add(footprint.foreign, reach.foreign);
        add(fills ? footprint.filled : needed, fills ? reach.meant : reach.taken);
        if (writes) {
            add(footprint.written, reach.taken);
            add(footprint.meantWritten, reach.meant);
        }
        if (!writes || (access.flags & AIRA_ACCESS_READ) != 0)
            add(meantRead, reach.meant);
        summary.objects.insert(summary.objects.end(), reach.objects.begin(), reach.objects.end());
    });
    footprint.overwritten = subtract(footprint.filled, needed);
    footprint.guardable = bridged(footprint.guardable);

    summary.bytesRead = totalSize(meantRead);
    summary.bytesWritten = totalSize(footprint.meantWritten);
    summary.bytes = totalSize(unite(meantRead, footprint.meantWritten));
    std::ranges::sort(summary.objects);
    summary.objects.erase(std::unique(summary.objects.begin(), summary.objects.end()), summary.objects.end());
    for (const std::shared_ptr<Reach>& reach : footprint.reaches) {
        if (!reach->problem().empty())
            summary.problem = reach->problem();
    }

    // The program may be counting on a fault there, and only the CPU can give it one.
    if (const RangeMap<Permission>& restrictions = space_.restrictions(); !restrictions.empty()) {
        if (!restrictions.within(footprint.bytes, Permission::Nothing).empty() ||
            !restrictions.within(footprint.written, Permission::Reading).empty())
            summary.problem = "the program has protected some of its data with mprotect";
        footprint.guardable = subtract(footprint.guardable, restrictions.within(footprint.guardable));
    }
}

} // namespace aira::memory
