#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>

namespace aira::airad {

using ConnectionId = std::uint64_t; ///< Later connections have larger ones.

/// Who may hold one of the daemon's descriptors.
///
/// A connection starts as a *guest*, which can ask for the status or register. There is always room for a new guest,
/// because an old one makes way, so the daemon answers however many connections are left idle. Whoever holds the most
/// makes way first, so no user can crowd another out.
class Admission {
public:
    /// `descriptors` is how many connections there can be in all.
    explicit Admission(std::size_t descriptors);

    /// Returns the guest to drop in exchange, if there must be one.
    std::optional<ConnectionId> addGuest(ConnectionId id, std::uint32_t user);

    struct Verdict {
        bool admitted = false;
        std::optional<ConnectionId> displaced;
    };

    /// Makes a client of a guest, if there is room or a user with more clients has to make some.
    Verdict promote(ConnectionId id, std::uint32_t user, std::size_t mostPerUser);

    void remove(ConnectionId id, std::uint32_t user);

    /// The guest that is next to make way.
    [[nodiscard]] std::optional<ConnectionId> expendableGuest() const;

private:
    struct Room {
        std::size_t capacity = 0;
        std::size_t size = 0;
        std::map<std::uint32_t, std::set<ConnectionId>> byUser;

        void add(ConnectionId id, std::uint32_t user);
        void remove(ConnectionId id, std::uint32_t user);
        [[nodiscard]] std::size_t heldBy(std::uint32_t user) const;
        [[nodiscard]] std::uint32_t largestUser() const;
    };

    Room guests_;
    Room clients_;
};

} // namespace aira::airad
