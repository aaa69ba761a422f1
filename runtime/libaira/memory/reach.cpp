#include "memory/reach.hpp"

#include "memory/heap/size_classes.hpp"
#include "memory/layout.hpp"

#include <utility>

namespace aira::memory {
namespace {

/// Past these, an access has lost its way, and following it would cost more than any kernel gains.
constexpr std::size_t kMaxDeepBytes = 512 * kMiB;
constexpr std::size_t kMaxForeignBytes = 16384 * kMiB;

/// With more pieces than this, those in one area are joined over small gaps, and then over larger ones.
constexpr std::size_t kManyPieces = 16;
constexpr std::size_t kTooManyPieces = 256;

bool namesGlobal(const aira_kernel& kernel, std::int32_t index) {
    return index != AIRA_NONE && kernel.expressions[index].op == AIRA_OP_GLOBAL;
}

void join(std::vector<Piece>& pieces, std::size_t gap) {
    const auto begin = [](const Piece& piece) { return piece.bytes.begin; };
    if (!std::ranges::is_sorted(pieces, {}, begin))
        std::ranges::sort(pieces, {}, begin);
    std::size_t kept = 0;
    for (const Piece& piece : pieces) {
        Piece* last = kept > 0 ? &pieces[kept - 1] : nullptr;
        if (last != nullptr && last->area.bounds == piece.area.bounds && piece.bytes.begin <= last->bytes.end + gap)
            last->bytes.end = std::max(last->bytes.end, piece.bytes.end);
        else
            pieces[kept++] = piece;
    }
    pieces.resize(kept);
}

/// Protecting a page protects the neighbours on it too. Arrays may suffer that from each other; very small objects
/// only among many others that the kernel uses.
Range guardablePages(const Piece& piece, bool amongMany) {
    const bool verySmall = piece.area.slotBytes != 0 && piece.area.slotBytes <= kSmallestGuarded;
    if (piece.bytes.size() < kSmallestGuarded || (verySmall && !amongMany))
        return {};
    return piece.bytes.outward() & piece.area.guardable;
}

void addMeant(AccessReach& reach, const std::vector<Piece>& meant) {
    for (const Piece& piece : meant) {
        append(reach.meant, piece.bytes);
        reach.withinObjects &= piece.area.oneObject || piece.area.slotBytes != 0;
        if (piece.area.id != 0 && (reach.objects.empty() || reach.objects.back() != piece.area.id))
            reach.objects.push_back(piece.area.id);
    }
}

void addTaken(AccessReach& reach, std::vector<Piece>& taken, bool amongMany) {
    join(taken, taken.size() > kManyPieces ? kPageBytes : 0);
    if (taken.size() > kTooManyPieces)
        join(taken, heap::kSlotLimit + kPageBytes);
    for (const Piece& piece : taken) {
        append(reach.taken, piece.bytes);
        append(reach.guardable, guardablePages(piece, amongMany));
        if (piece.area.foreign)
            append(reach.foreign, piece.bytes);
    }
}

} // namespace

Reach::Reach(const aira_kernel& kernel, std::size_t root, std::span<const AccessValues> values, Range stack,
             const AddressSpace& space, Residency& residency, LongTables& longTables)
    : tables_(space, residency), layoutEpoch_(layout::epoch()) {
    PointerFollower follower(space, stack);
    followAll(kernel, root, values, {{&values[root].pointer, 1}}, follower, longTables);
    if (follower.usedStack())
        stack_ = stack;
    // Garbage in a table stays garbage until the table changes. An argument can come to mean something.
    const bool takesForeign = std::ranges::any_of(accesses_, [](const AccessReach& a) { return !a.foreign.empty(); });
    current_ = !takesForeign && !(follower.usedForeign() && accesses_.front().taken.empty());
}

void Reach::followAll(const aira_kernel& kernel, std::size_t index, std::span<const AccessValues> values,
                      Pointers pointers, PointerFollower& follower, LongTables& longTables) {
    const aira_access& access = kernel.accesses[index];
    const std::size_t firstWord = tables_.words().size();
    std::vector<Piece> taken;
    std::vector<Piece> meant;
    AccessReach reach{.access = index, .spacing = pointers.spacing};
    const Trust trust = namesGlobal(kernel, access.pointer) ? Trust::Named : Trust::Loaded;
    const bool deep = (access.flags & AIRA_ACCESS_DEEP) != 0;
    const bool isTable = (access.flags & AIRA_ACCESS_POINTERS) != 0;
    std::shared_ptr<LongTable> longTable;
    std::size_t pieces = 0;
    std::size_t joinAt = kTooManyPieces;
    // There can be millions, so their pieces are digested as they come.
    for (std::size_t next = 0; next < pointers.sorted.size(); ++next) {
        const Address pointer = pointers.sorted[next];
        if (pointer == (next > 0 ? pointers.sorted[next - 1] : 0))
            continue;
        const std::size_t firstTaken = taken.size();
        const std::size_t firstMeant = meant.size();
        follower.follow(pointer, values[index].offsets, trust, taken, meant);
        if (!isTable)
            next += follower.skipRows(pointers.sorted.subspan(next), values[index].offsets, taken, meant);
        // Rows with unknown ranges each take their whole slab.
        if (firstTaken > 0 && taken.size() == firstTaken + 1 && taken.back().bytes == taken[firstTaken - 1].bytes)
            taken.pop_back();
        if (taken.size() >= joinAt) {
            join(taken, kPageBytes);
            joinAt = 2 * taken.size() + kTooManyPieces;
        }
        if (isTable && access.stride != 0 && pointers.sorted.size() == 1 && meant.size() == 1)
            longTable = longTables.at({meant[0].bytes, pointer + access.offset, std::size_t(std::abs(access.stride))},
                                      meant[0].area);
        if (isTable && !longTable)
            readTables(access, pointer, std::span(meant).subspan(firstMeant));
        if (!deep) {
            addMeant(reach, meant);
            pieces += meant.size();
            meant.clear();
        }
    }
    std::vector<Address> words(tables_.words().begin() + firstWord, tables_.words().end());
    if (!std::ranges::is_sorted(words))
        std::ranges::sort(words);
    const Pointers loaded =
        longTable ? Pointers{longTable->sorted(), longTable->spacing()} : Pointers{words, leastSpacing(words)};
    if (longTable)
        longTables_.push_back(longTable);

    const std::string_view name = access.name != nullptr ? access.name : "a pointer";
    if (deep && !followDeep(meant, follower, taken, meant))
        problem_ = "too much memory can be reached through " + std::string(name);
    addMeant(reach, meant);
    addTaken(reach, taken, pieces + meant.size() > kManyPieces);
    for (Ranges* ranges : {&reach.taken, &reach.guardable, &reach.foreign, &reach.meant})
        normalise(*ranges);
    if (!values[index].pointerKnown)
        problem_ = "the address of " + std::string(name) + " is not known";
    if (totalSize(reach.foreign) > kMaxForeignBytes)
        problem_ = "the size of " + std::string(name) + " is not known";
    accesses_.push_back(std::move(reach));
    values_.push_back(values[index]);

    for (std::size_t child = index + 1; child < kernel.access_count; ++child) {
        if (kernel.accesses[child].through == static_cast<std::int32_t>(index))
            followAll(kernel, child, values, loaded, follower, longTables);
    }
}

void Reach::readTables(const aira_access& access, Address pointer, std::span<const Piece> pieces) {
    const Address first = pointer + access.offset;
    for (const Piece& piece : pieces) {
        if (access.stride != 0)
            tables_.read(piece.bytes, first, std::abs(access.stride), piece.area.foreign);
        else if (piece.bytes.holds(first))
            tables_.read(Range::clamped(first, sizeof(Address)) & piece.area.bounds, first, sizeof(Address),
                         piece.area.foreign);
    }
}

/// Follows every word that could be a pointer, and so on from there. False if there are too many.
bool Reach::followDeep(std::vector<Piece> pending, PointerFollower& follower, std::vector<Piece>& taken,
                       std::vector<Piece>& meant) {
    RangeSet scanned;
    std::size_t scannedBytes = 0;
    while (!pending.empty()) {
        const Piece piece = pending.back();
        pending.pop_back();
        for (const Range fresh : subtract({piece.bytes}, scanned.within({piece.bytes}))) {
            if ((scannedBytes += fresh.size()) > kMaxDeepBytes)
                return false;
            scanned.assign(fresh, true);
            const std::size_t firstWord = tables_.words().size();
            tables_.read(fresh, 0, sizeof(Address), piece.area.foreign);
            for (const Address word : tables_.words().subspan(firstWord)) {
                if (!follower.leadsSomewhere(word))
                    continue;
                const std::size_t firstMeant = meant.size();
                follower.follow(word, {}, Trust::Loaded, taken, meant);
                pending.insert(pending.end(), meant.begin() + firstMeant, meant.end());
                if (taken.size() == taken.capacity())
                    join(taken, 0);
            }
        }
    }
    return true;
}

bool Reach::answers(std::size_t root, std::span<const AccessValues> values, Range stack) const {
    if (accesses_.front().access != root || (stack_ && *stack_ != stack))
        return false;
    for (std::size_t i = 0; i < accesses_.size(); ++i) {
        if (values_[i] != values[accesses_[i].access])
            return false;
    }
    return true;
}

bool Reach::isCurrent() {
    current_ = current_ && layoutEpoch_ == layout::epoch() && (tables_.words().empty() || tables_.unchanged()) &&
               std::ranges::all_of(longTables_, &LongTable::isCurrent);
    return current_;
}

std::size_t Reach::tableWords() const {
    std::size_t words = tables_.words().size();
    for (const std::shared_ptr<LongTable>& table : longTables_)
        words += table->sorted().size();
    return words;
}

} // namespace aira::memory
