#pragma once

#include "client/client.hpp"
#include "protocol/channel.hpp"
#include "protocol/lease.hpp"

#include <chrono>
#include <memory>
#include <optional>
#include <vector>

namespace aira::client {

/// Time since some fixed moment.
using Time = std::chrono::nanoseconds;

/// The longest that a daemon which does not answer can hold a program up. It happens once.
inline constexpr std::chrono::milliseconds kPatience{80};

/// How often the socket and the heartbeat are looked at.
inline constexpr std::chrono::milliseconds kCheckInterval{100};

/// A process's registration with the daemon, through all that can happen to the daemon.
///
/// There is no thread of its own: a few times a second, a launch takes a moment to look at the socket and at the
/// heartbeat. It waits for the daemon only until the daemon first lets it down. From then on it is *stalled*: it
/// ignores its grant and collects answers in passing, until the daemon shows life again.
///
/// Not thread-safe.
class Session {
public:
    Session(std::vector<protocol::SocketChoice> sockets, bool highPriority);

    /// Brings the grant up to date, registering first if need be. Null where no daemon is in charge.
    const protocol::LeaseGrant* refresh(Time now);

    /// Whether there is a daemon at all, answering or not.
    [[nodiscard]] bool connected() const { return channel_.has_value(); }

    /// Names the policy of the latest grant. Never freed.
    [[nodiscard]] const char* reason() const { return reason_; }

    std::optional<Prediction> predict(const Features& features);

    /// Tells the daemon that a launch is under way, and wakes it if it has stopped watching.
    void reportBegin(const protocol::Activity& activity);
    void report(const protocol::Activity& activity);

    /// The lease, if it says that the GPU is another's for now. It stays mapped for as long as the caller holds it.
    [[nodiscard]] std::shared_ptr<protocol::LeasePage> closedGpu() const;

    void stall();

private:
    void check(Time now);
    void connect();
    void disconnect();
    void checkHeartbeat(Time now);
    void acceptLease();
    void adopt(const protocol::LeaseGrant& grant);
    /// Handles one message, and returns it. None at the deadline, or if the connection is lost.
    std::optional<protocol::Message> receive(protocol::Channel::Clock::time_point deadline);

    std::vector<protocol::SocketChoice> sockets_;
    bool highPriority_;
    std::optional<protocol::Channel> channel_;
    std::shared_ptr<protocol::LeasePage> lease_;
    protocol::LeaseGrant grant_;
    const char* reason_ = "";
    std::uint32_t sequence_ = 0;
    std::uint32_t heartbeat_ = 0;
    std::uint64_t serial_ = 0;
    std::optional<Time> silentSince_;
    Time nextCheck_ = Time::min();
    bool stalled_ = false;
};

/// Sleeps until the daemon opens the GPU. False if the daemon fell silent instead.
bool awaitGpuTurn(protocol::LeasePage& lease);

} // namespace aira::client
