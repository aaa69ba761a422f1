#include "memory/residency.hpp"

#include "memory/closed_pages.hpp"
#include "memory/heap/arena.hpp"

#include <sys/mman.h>

#include <cstring>

namespace aira::memory {
namespace {

/// Each run of protected pages can cost two of the 65,530 mappings that Linux allows a process by default.
constexpr std::size_t kMaxRuns = 12'000;
constexpr const char* kCannotUnprotect = "the system refused to unprotect it (see vm.max_map_count)";

bool protect(Range pages, int protection) {
    return mprotect(pointerTo(pages.begin), pages.size(), protection) == 0;
}

} // namespace

bool Residency::tooFragmented(std::size_t moreRuns) const {
    return states_.runCount() + moreRuns > kMaxRuns;
}

/// Takes in the whole of the resident stretches at both ends. Changing those splits no mapping.
Range Residency::widened(Range pages) const {
    while (const auto* run = pages.begin > 0 ? states_.find(pages.begin - 1) : nullptr)
        pages.begin = run->range.begin;
    while (const auto* run = states_.find(pages.end))
        pages.end = run->range.end;
    return pages;
}

void Residency::setState(Range pages, std::optional<State> state) {
    devicePageBytes_ -= totalSize(states_.within({pages}, State::Device));
    if (state == State::Device)
        devicePageBytes_ += pages.size();
    if (state) {
        states_.assign(pages, *state);
    } else {
        states_.erase(pages);
        dead_.erase(pages);
        endWatches(pages);
        watchedPages_.erase(watchedPages_.lower_bound(pages.begin), watchedPages_.lower_bound(pages.end));
    }
    ++epoch_;
}

DeviceStatus Residency::share(const Ranges& pages, const Ranges& unread, const Ranges& surrendered) {
    revive(pages);
    const Ranges missing = subtract(pages, states_.within(pages));
    const Ranges sent = subtract(missing, unread);
    const Wiring::Route route = wiring_.route(sent, link_.mirror, true);
    // A wire reaches closed pages too, which spares them a second change of protection.
    const Ranges taken = intersect(subtract(sent, route.staged), surrendered);
    std::vector<std::pair<Range, State>> changes;
    for (const Range range : subtract(missing, taken))
        changes.emplace_back(range, State::Shared);
    for (const Range range : taken)
        changes.emplace_back(range, State::Device);

    DeviceStatus status;
    std::size_t closed = 0;
    for (; !tooFragmented(changes.size()) && closed < changes.size(); ++closed) {
        const auto [range, state] = changes[closed];
        // Pages that are still untouched, as calloc's often are, are read and later filled far faster this way.
        if (range.size() >= 4 * kHugePageBytes && !heap::kSlabZone.overlaps(range))
            madvise(pointerTo(range.begin), range.size(), MADV_HUGEPAGE);
        if (!protect(range, state == State::Shared ? PROT_READ : PROT_NONE))
            break;
    }
    if (closed < changes.size()) {
        status = {DeviceStatus::Code::Refused, "its data lies in more pieces than the system lets us protect"};
        ++closed; // the call that failed may have got part of the way
    } else if (status = link_.startUpload(route.direct); status.ok()) {
        status = link_.upload(link_.transfers(route.staged));
    }
    for (const auto& [range, state] : std::span(changes).first(closed)) {
        if (status.ok())
            setState(range, state);
        else
            protect(range, PROT_READ | PROT_WRITE);
    }
    return status;
}

void Residency::handOver(const Ranges& pages) {
    // One call for a stretch, however many runs of it the device has already.
    for (const Range stretch : states_.within(pages)) {
        const Ranges shared = states_.within({stretch}, State::Shared);
        if (const Range hull = shared.size() > 1 ? Range{shared.front().begin, shared.back().end} : Range{};
            !hull.empty() && !tooFragmented(0) && protect(hull, PROT_NONE))
            setState(hull, State::Device);
    }
    for (const Range range : states_.within(pages, State::Shared)) {
        const Range whole = widened(range);
        if (!tooFragmented(0) && protect(range, PROT_NONE))
            setState(range, State::Device);
        else if (protect(whole, PROT_NONE))
            setState(whole, State::Device);
        else
            download(range, PROT_READ, CopyCause::Launch, 0);
    }
}

void Residency::download(Range pages, int protection, CopyCause cause, ObjectId object) {
    const Wiring::Route route = wiring_.route({pages}, link_.mirror, false);
    if (const DeviceStatus status = link_.download(route.direct, cause, object); !status.ok())
        stopProgram(status);
    for (const Range staged : route.staged)
        downloadByBackDoor(staged, protection, cause, object);
}

void Residency::downloadByBackDoor(Range pages, int protection, CopyCause cause, ObjectId object) {
    constexpr std::size_t kStep = 1024 * kMiB; // bounds the addresses that are borrowed
    for (Address begin = pages.begin; begin < pages.end; begin += kStep) {
        const Range part = Range{begin, begin + kStep} & pages;
        const bool filled = fillClosedPages(part, protection, [&](std::byte* contents) {
            const Transfer transfer = link_.transfer(part, contents);
            if (const DeviceStatus status = link_.download({&transfer, 1}, cause, object); !status.ok())
                stopProgram(status);
        });
        if (!filled)
            stopProgram({DeviceStatus::Code::Lost, "the system has no memory or mappings left to receive it"});
    }
}

void Residency::fetch(Range pages, CopyCause cause, ObjectId object) {
    if (!holdsOnlyCopies())
        return;
    discardDead(pages);
    if (tooFragmented(0) && !states_.within({pages}, State::Device).empty())
        pages = widened(pages);
    for (const Range range : states_.within({pages}, State::Device)) {
        download(range, PROT_NONE, cause, object);
        if (!protect(range, PROT_READ))
            return reclaim(widened(pages), cause, object);
        setState(range, State::Shared);
    }
}

void Residency::reclaim(Range pages, CopyCause cause, ObjectId object) {
    if (!states_.overlaps(pages))
        return;
    discardDead(pages);
    if (tooFragmented(0))
        pages = widened(pages);
    for (const Range range : states_.within({pages}, State::Device))
        download(range, PROT_NONE, cause, object);
    open(pages, cause);
}

void Residency::discard(Range pages) {
    open(pages, CopyCause::Eviction);
}

void Residency::declareDead(Range pages) {
    for (const Range resident : states_.within({pages}))
        dead_.assign(resident, true);
}

void Residency::revive(const Ranges& pages) {
    for (auto range = pages.begin(); range != pages.end() && !dead_.empty(); ++range)
        dead_.erase(*range);
}

void Residency::discardDead(Range pages) {
    if (!dead_.overlaps(pages))
        return;
    Ranges runs;
    dead_.forEach(pages, [&](const auto& run) { runs.push_back(run.range); });
    for (const Range run : runs)
        discard(run);
}

void Residency::whileClosed(Range pages, const std::function<void()>& work) {
    if (tooFragmented(0))
        return;
    if (protect(pages, PROT_NONE))
        work();
    ++epoch_; // so that a fault meanwhile is not taken for a real one
    const auto reopen = [](const Ranges& parts, int protection) {
        return std::ranges::all_of(parts, [&](Range part) { return protect(part, protection); });
    };
    if (!reopen(states_.within({pages}, State::Shared), PROT_READ) ||
        !reopen(subtract({pages}, states_.within({pages})), PROT_READ | PROT_WRITE))
        stopProgram({DeviceStatus::Code::Lost, kCannotUnprotect});
}

/// Makes pages Host pages as they are.
void Residency::open(Range pages, CopyCause cause) {
    for (Range range : states_.within({pages})) {
        link_.device->finishUploads();
        if (!protect(range, PROT_READ | PROT_WRITE)) {
            // The process is out of mappings. Opening the neighbours too needs no new one.
            const Range whole = widened(range);
            for (const Range rest : states_.within(subtract({whole}, {pages}), State::Device))
                download(rest, PROT_NONE, cause, 0);
            range = whole;
            if (!protect(range, PROT_READ | PROT_WRITE))
                stopProgram({DeviceStatus::Code::Lost, kCannotUnprotect});
        }
        setState(range, std::nullopt);
        link_.device->invalidate(link_.mirror.translate(range.begin), range.size());
    }
}

std::optional<std::uint64_t> Residency::watch(Range bytes) {
    if (states_.empty() || totalSize(states_.within({bytes})) != bytes.size())
        return std::nullopt;
    for (const Range fresh : subtract({bytes}, watches_.within({bytes}))) {
        watches_.assign(fresh, watchesEnded_);
        ++watchesBegun_;
        if (heap::kSlabZone.covers(fresh))
            forEachPage(fresh, [&](Address page, Range part) {
                std::memcpy(&watchedPages_[page].at(part.begin - page), pointerTo(part.begin), part.size());
            });
    }
    return watchesEnded_;
}

bool Residency::readWatched(Range bytes, std::byte* to) const {
    if (!heap::kSlabZone.covers(bytes) || !watchedSince(bytes, watchesEnded_))
        return false;
    forEachPage(bytes, [&](Address page, Range part) {
        std::memcpy(to + (part.begin - bytes.begin), &watchedPages_.at(page).at(part.begin - page), part.size());
    });
    return true;
}

bool Residency::watchedSince(Range bytes, std::uint64_t stamp) const {
    std::size_t watched = 0;
    watches_.forEach(bytes, [&](const auto& run) { watched += run.value <= stamp ? (run.range & bytes).size() : 0; });
    return watched == bytes.size();
}

void Residency::endWatches(Range bytes) {
    if (!watches_.overlaps(bytes))
        return;
    watches_.erase(bytes);
    ++watchesEnded_;
}

} // namespace aira::memory
