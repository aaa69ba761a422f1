#pragma once

#include "config/settings.hpp"
#include "protocol/messages.hpp"
#include "service/admission.hpp"
#include "service/coordinator.hpp"
#include "service/metrics.hpp"

namespace aira::airad {

/// What the daemon does with each connection and message. The server moves the bytes and keeps the time.
class Service {
public:
    struct Reply {
        std::optional<protocol::Message> message;
        protocol::Descriptor attachment;
    };

    /// `descriptors` is how many connections the process can hold.
    Service(Settings settings, std::size_t descriptors);

    void reconfigure(Settings settings, Time now);
    void logSettings(const char* event, const std::string& socket) const;

    ConnectionId open(Peer peer, Time now);
    Reply handle(ConnectionId id, const protocol::Message& message, Time now);
    void close(ConnectionId id, Time now);

    std::string metrics(Time now) { return formatMetrics(status(now), totals_); }

    [[nodiscard]] bool isClient(ConnectionId id) const { return connections_.at(id).client.has_value(); }

    /// Descriptors have run out, so drop a guest if there is one.
    void makeRoom(Time now);

    [[nodiscard]] std::optional<Time> nextTick() const { return coordinator_.nextTick(); }
    void tick(Time now);

    /// The connections that the service has closed of its own accord, whose sockets the server must now close too.
    std::vector<ConnectionId> takeDropped() { return std::exchange(dropped_, {}); }

private:
    struct Connection {
        Peer peer;
        std::optional<ClientId> client;
    };

    Reply welcome(ConnectionId id, const protocol::Hello& hello, Time now);
    [[nodiscard]] protocol::PredictionReply predict(const protocol::PredictionRequest& request) const;
    const std::string& status(Time now);
    void drop(ConnectionId id, Time now);
    void dropClients(const std::vector<ClientId>& clients, Time now);

    Config config_;
    Model model_;
    Coordinator coordinator_;
    Admission admission_;
    std::map<ConnectionId, Connection> connections_;
    std::map<ClientId, ConnectionId> byClient_;
    std::map<pid_t, ConnectionId> byProcess_;
    std::vector<ConnectionId> dropped_;
    ConnectionId latestId_ = 0;
    Totals totals_;
    std::string status_;
    Time statusExpires_{};
};

} // namespace aira::airad
