#pragma once

#include "dispatch/offload.hpp"
#include "dispatch/split/balance.hpp"

#include <mutex>

namespace aira {

/// What one split has the use of besides the CPU and the main device. Splits take turns at it, and one that finds it in
/// use does without.
///
/// Where a loop's data does not fit, two *conveyors* join: couriers on the main device, with part of its memory. One
/// copies while the other computes. The rest of the memory keeps the loop's first trips resident for its next launch.
/// The conveyors keep theirs too, until a launch needs it.
class Crew {
public:
    /// `others` are the further devices.
    Crew(const Offload& whole, std::uint64_t trips, bool streams, bool others);
    Crew(const Crew&) = delete;
    Crew& operator=(const Crew&) = delete;
    ~Crew();

    /// Gives their memory back to the main device. False if they had none, or are at work.
    static bool dismissConveyors();

    /// The conveyors come first.
    [[nodiscard]] std::span<memory::Courier* const> couriers() const { return couriers_; }
    [[nodiscard]] std::size_t conveyors() const { return conveyors_; }
    /// With conveyors: what each can take at once, and what fits beside them.
    [[nodiscard]] std::uint64_t conveyedTrips() const { return conveyedTrips_; }
    [[nodiscard]] std::uint64_t residentTrips() const { return residentTrips_; }
    /// Whether their copies are likely to take no core.
    [[nodiscard]] bool carriesDirectly() const { return carriesDirectly_; }

    /// How earlier loops of this length were divided; null while another split has it.
    [[nodiscard]] Balance* balance() const { return balance_; }

private:
    void hireConveyors(const Offload& whole, std::uint64_t trips);
    void hireOthers();

    std::unique_lock<std::mutex> lock_;
    std::vector<memory::Courier*> couriers_;
    std::size_t conveyors_ = 0;
    std::uint64_t conveyedTrips_ = 0;
    std::uint64_t residentTrips_ = 0;
    bool carriesDirectly_ = false;
    Balance* balance_ = nullptr;
};

} // namespace aira
