#include "dispatch/split/crew.hpp"

#include "dispatch/process.hpp"

#include <unistd.h>

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

namespace aira {
namespace {

constexpr std::size_t kMaxBalances = 64;
constexpr std::size_t kConveyors = 2;
constexpr std::uint64_t kEnoughRoom = 512 << 20; // Mapping and launching are lost in the time that this takes to copy.
constexpr double kForData = 0.85;                // The rest is for partial results and private arrays.
constexpr std::uint64_t kMostCompared = 16;      // One thread compares many times more slowly than the bus carries.

struct Commons {
    std::mutex mutex;
    pid_t owner = getpid();
    std::deque<memory::Courier> conveyors;
    std::uint64_t room = 0;                              ///< That each of them has been lent.
    std::map<int, std::deque<memory::Courier>> couriers; ///< By their number, which can be named several times.
    std::map<std::uint64_t, Balance> balances;           ///< By the loop's trips.
};

Commons& commons() {
    static auto* const instance = new Commons;
    return *instance;
}

/// The caller holds the mutex.
bool takeRoomBack() {
    if (commons().owner != getpid() || std::exchange(commons().room, 0) == 0)
        return false;
    for (memory::Courier& conveyor : commons().conveyors)
        conveyor.end();
    return memory::lendDeviceMemory(0);
}

/// A daemon grants one GPU.
std::vector<int> otherDeviceNumbers() {
    if (client::terms().governed)
        return {};
    if (const auto& named = Process::get().settings().otherDevices)
        return *named;
    std::vector<int> numbers;
    const DeviceInfo main = memory::deviceInfo();
    for (int ordinal = 0; ordinal < main.siblings; ++ordinal) {
        if (ordinal != main.ordinal)
            numbers.push_back(ordinal);
    }
    return numbers;
}

} // namespace

Crew::Crew(const Offload& whole, std::uint64_t trips, bool streams, bool others)
    : lock_(commons().mutex, std::try_to_lock) {
    if (!lock_)
        return;
    if (commons().balances.size() > kMaxBalances)
        commons().balances.clear();
    balance_ = &commons().balances[trips];
    const bool possible = memory::deviceState() == memory::DeviceState::Ready && commons().owner == getpid() &&
                          (whole.kernel().flags & AIRA_KERNEL_SPLITS) != 0;
    if (possible && streams)
        hireConveyors(whole, trips);
    if (conveyors_ == 0)
        takeRoomBack();
    if (possible && others)
        hireOthers();
}

Crew::~Crew() {
    for (memory::Courier* courier : couriers().subspan(conveyors_))
        courier->end();
}

bool Crew::dismissConveyors() {
    const std::unique_lock lock(commons().mutex, std::try_to_lock);
    return lock && takeRoomBack();
}

void Crew::hireConveyors(const Offload& whole, std::uint64_t trips) {
    const std::uint64_t capacity = Process::get().deviceCapacity();
    const std::uint64_t all = memory::backedBytes(whole.footprint());
    if (all <= capacity || memory::comparedBytes(whole.footprint()) > all / kMostCompared ||
        !std::ranges::all_of(commons().conveyors, &memory::Courier::works))
        return;
    // Any chunk needs what one trip does, and may straddle as many granules again.
    const std::uint64_t fixed = memory::backedBytes(Offload(whole, {0, 1}).footprint());
    const std::uint64_t room = std::min(capacity / (2 * kConveyors), std::max(kEnoughRoom, 4 * fixed));
    const auto tripsIn = [&](std::uint64_t bytes) {
        const double spare = kForData * static_cast<double>(bytes) - static_cast<double>(fixed);
        return static_cast<std::uint64_t>(std::max(spare * static_cast<double>(trips) / static_cast<double>(all), 0.0));
    };
    if (room != commons().room)
        takeRoomBack();
    if (room < 2 * fixed || tripsIn(room) == 0 || !memory::lendDeviceMemory(kConveyors * room))
        return;
    commons().room = room;
    conveyors_ = kConveyors;
    conveyedTrips_ = tripsIn(room);
    residentTrips_ = tripsIn(capacity - kConveyors * room);
    const DeviceKind kind = Process::get().deviceKind();
    while (commons().conveyors.size() < kConveyors)
        commons().conveyors.emplace_back(kind, kind == DeviceKind::Cuda ? memory::deviceInfo().ordinal : 1);
    carriesDirectly_ = std::ranges::any_of(commons().conveyors, &memory::Courier::carriesDirectly);
    const Offload largest(whole, {0, conveyedTrips_});
    for (memory::Courier& conveyor : commons().conveyors)
        couriers_.emplace_back(&conveyor)->begin(room, whole.footprint(), largest.footprint());
}

void Crew::hireOthers() {
    std::map<int, std::size_t> taken;
    for (const int number : otherDeviceNumbers()) {
        std::deque<memory::Courier>& alike = commons().couriers[number];
        if (taken[number] == alike.size())
            alike.emplace_back(Process::get().deviceKind(), number);
        couriers_.emplace_back(&alike[taken[number]++])->begin(Process::get().settings().deviceMemory);
    }
}

} // namespace aira
