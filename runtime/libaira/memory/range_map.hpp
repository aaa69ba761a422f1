#pragma once

#include "memory/range.hpp"

#include <map>
#include <optional>

namespace aira::memory {

/// A value for some addresses, kept as the fewest runs of equal values.
template <class Value>
class RangeMap {
public:
    struct Run {
        Range range;
        Value value;
    };

    [[nodiscard]] bool empty() const { return runs_.empty(); }
    [[nodiscard]] std::size_t runCount() const { return runs_.size(); }
    void clear() { runs_.clear(); }

    /// The whole run that holds an address, or null.
    [[nodiscard]] const Run* find(Address address) const {
        const auto run = runs_.upper_bound(address);
        return run != runs_.end() && run->second.range.holds(address) ? &run->second : nullptr;
    }

    [[nodiscard]] bool overlaps(Range range) const {
        const auto run = runs_.upper_bound(range.begin);
        return run != runs_.end() && run->second.range.overlaps(range);
    }

    /// Calls `visit` with each whole run that overlaps `range`, in order. It must not change the map.
    template <class Visit>
    void forEach(Range range, Visit visit) const {
        for (auto run = runs_.upper_bound(range.begin); run != runs_.end() && run->second.range.overlaps(range); ++run)
            visit(run->second);
    }

    /// The parts of `ranges` that have a value, or that have this one.
    [[nodiscard]] Ranges within(const Ranges& ranges, std::optional<Value> value = {}) const {
        Ranges parts;
        for (const Range range : ranges) {
            forEach(range, [&](const Run& run) {
                if (!value || run.value == *value)
                    append(parts, run.range & range);
            });
        }
        return parts;
    }

    void assign(Range range, const Value& value) {
        if (range.empty())
            return;
        erase(range);
        if (const Run* before = range.begin > 0 ? find(range.begin - 1) : nullptr; before && before->value == value) {
            range.begin = before->range.begin;
            runs_.erase(Address{before->range.end});
        }
        if (const Run* after = find(range.end); after && after->value == value)
            range.end = after->range.end;
        runs_.insert_or_assign(range.end, Run{range, value});
    }

    void erase(Range range) {
        auto run = runs_.upper_bound(range.begin);
        while (run != runs_.end() && run->second.range.overlaps(range)) {
            Range& held = run->second.range;
            if (held.begin < range.begin)
                runs_.emplace_hint(run, range.begin, Run{{held.begin, range.begin}, run->second.value});
            if (held.end > range.end) {
                held.begin = range.end;
                return;
            }
            run = runs_.erase(run);
        }
    }

private:
    std::map<Address, Run> runs_; ///< by their ends
};

/// A set of addresses that changes often.
using RangeSet = RangeMap<bool>;

} // namespace aira::memory
