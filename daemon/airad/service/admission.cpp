#include "service/admission.hpp"

#include <algorithm>

namespace aira::airad {
namespace {

/// Each guest can make us hold a copy of the status.
constexpr std::size_t kMostGuests = 128;

} // namespace

Admission::Admission(std::size_t descriptors) {
    guests_.capacity = std::clamp<std::size_t>(descriptors / 4, 1, kMostGuests);
    clients_.capacity = std::max(descriptors, guests_.capacity + 1) - guests_.capacity;
}

void Admission::Room::add(ConnectionId id, std::uint32_t user) {
    byUser[user].insert(id);
    ++size;
}

void Admission::Room::remove(ConnectionId id, std::uint32_t user) {
    size -= byUser[user].erase(id);
    if (byUser[user].empty())
        byUser.erase(user);
}

std::size_t Admission::Room::heldBy(std::uint32_t user) const {
    const auto found = byUser.find(user);
    return found != byUser.end() ? found->second.size() : 0;
}

std::uint32_t Admission::Room::largestUser() const {
    return std::ranges::max_element(byUser, {}, [](const auto& entry) { return entry.second.size(); })->first;
}

std::optional<ConnectionId> Admission::expendableGuest() const {
    if (guests_.size == 0)
        return std::nullopt;
    return *guests_.byUser.at(guests_.largestUser()).begin();
}

std::optional<ConnectionId> Admission::addGuest(ConnectionId id, std::uint32_t user) {
    std::optional<ConnectionId> displaced;
    if (guests_.size >= guests_.capacity) {
        displaced = expendableGuest();
        guests_.remove(*displaced, guests_.largestUser());
    }
    guests_.add(id, user);
    return displaced;
}

Admission::Verdict Admission::promote(ConnectionId id, std::uint32_t user, std::size_t mostPerUser) {
    if (clients_.heldBy(user) >= mostPerUser)
        return {};
    Verdict verdict{.admitted = true, .displaced = std::nullopt};
    if (clients_.size >= clients_.capacity) {
        const std::uint32_t largest = clients_.largestUser();
        if (clients_.heldBy(largest) <= clients_.heldBy(user) + 1)
            return {};
        verdict.displaced = *clients_.byUser.at(largest).rbegin();
        clients_.remove(*verdict.displaced, largest);
    }
    guests_.remove(id, user);
    clients_.add(id, user);
    return verdict;
}

void Admission::remove(ConnectionId id, std::uint32_t user) {
    guests_.remove(id, user);
    clients_.remove(id, user);
}

} // namespace aira::airad
