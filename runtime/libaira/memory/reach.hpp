/// The memory behind one pointer that a kernel is given, and behind the pointers that it loads from there.
#pragma once

#include "memory/long_tables.hpp"
#include "memory/pointer_follower.hpp"

namespace aira::memory {

/// An access's expressions, evaluated for one launch.
struct AccessValues {
    Address pointer = 0;
    Offsets offsets;
    bool pointerKnown = true;
    bool fills = false;

    bool operator==(const AccessValues&) const = default;
};

struct AccessReach {
    std::size_t access = 0; ///< index in the kernel
    Ranges taken{};         ///< what must be on the device
    Ranges meant{};         ///< see PointerFollower
    Ranges guardable{};     ///< pages
    Ranges foreign{};
    std::vector<ObjectId> objects{};
    bool withinObjects = true;
    std::size_t spacing = SIZE_MAX; ///< the least distance between two of its pointers, null ones apart
};

class Reach {
public:
    /// `root` is an access that has a pointer of its own. `values` has an entry for each of the kernel's accesses.
    Reach(const aira_kernel& kernel, std::size_t root, std::span<const AccessValues> values, Range stack,
          const AddressSpace& space, Residency& residency, LongTables& longTables);

    /// Whether it was made for these values.
    [[nodiscard]] bool answers(std::size_t root, std::span<const AccessValues> values, Range stack) const;
    /// Whether making it again would give the same. Once false, it stays so.
    bool isCurrent();

    [[nodiscard]] std::size_t tableWords() const;
    [[nodiscard]] const std::vector<AccessReach>& accesses() const { return accesses_; }
    [[nodiscard]] const std::string& problem() const { return problem_; }

private:
    struct Pointers {
        std::span<const Address> sorted;
        std::size_t spacing = SIZE_MAX;
    };

    void followAll(const aira_kernel& kernel, std::size_t index, std::span<const AccessValues> values,
                   Pointers pointers, PointerFollower& follower, LongTables& longTables);
    void readTables(const aira_access& access, Address pointer, std::span<const Piece> pieces);
    bool followDeep(std::vector<Piece> pending, PointerFollower& follower, std::vector<Piece>& taken,
                    std::vector<Piece>& meant);

    std::vector<AccessReach> accesses_; ///< the root first
    std::vector<AccessValues> values_;  ///< for each of them
    Tables tables_;
    std::vector<std::shared_ptr<LongTable>> longTables_;
    std::optional<Range> stack_; ///< if it mattered
    std::uint64_t layoutEpoch_;
    bool current_ = true;
    std::string problem_;
};

} // namespace aira::memory
