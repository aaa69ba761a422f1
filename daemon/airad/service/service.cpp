#include "service/service.hpp"

namespace aira::airad {
namespace {

/// With a thousand clients the status takes milliseconds to write, and a flood of requests must not.
constexpr std::chrono::milliseconds kStatusLifetime{50};

Service::Reply answer(protocol::Message message) {
    return {std::move(message), {}};
}

Service::Reply refuse(std::string reason) {
    return answer(protocol::Refusal{std::move(reason)});
}

} // namespace

Service::Service(Settings settings, std::size_t descriptors)
    : config_(std::move(settings.config)), model_(std::move(settings.model)),
      coordinator_(config_.policy, std::move(settings.policy), config_.cores), admission_(descriptors) {
    coordinator_.setPowerBudget(config_.powerBudget);
}

void Service::reconfigure(Settings settings, Time now) {
    config_ = std::move(settings.config);
    model_ = std::move(settings.model);
    coordinator_.setPowerBudget(config_.powerBudget);
    coordinator_.reconfigure(config_.policy, std::move(settings.policy), config_.cores, now);
    statusExpires_ = now;
}

void Service::logSettings(const char* event, const std::string& socket) const {
    const Machine& machine = coordinator_.machine();
    log(Severity::Info, event,
        {{"socket", socket},
         {"policy", config_.policy},
         {"model", config_.model.empty() ? "none: using the roofline estimate" : config_.model},
         {"cores", machine.cores},
         {"domains", std::ssize(machine.domains)},
         {"gpus", std::ssize(machine.gpus)}});
}

ConnectionId Service::open(Peer peer, Time now) {
    const ConnectionId id = ++latestId_;
    if (const auto displaced = admission_.addGuest(id, peer.user))
        drop(*displaced, now);
    connections_[id].peer = std::move(peer);
    return id;
}

void Service::close(ConnectionId id, Time now) {
    const auto entry = connections_.extract(id);
    if (entry.empty())
        return;
    const Connection& connection = entry.mapped();
    admission_.remove(id, connection.peer.user);
    if (!connection.client)
        return;
    totals_.launchesOfDeparted += coordinator_.tenant(*connection.client).details().launches;
    coordinator_.remove(*connection.client, now);
    byClient_.erase(*connection.client);
    byProcess_.erase(connection.peer.pid);
    statusExpires_ = now;
    if (config_.logClients)
        log(Severity::Info, "left", {{"pid", connection.peer.pid}});
}

void Service::drop(ConnectionId id, Time now) {
    close(id, now);
    dropped_.push_back(id);
}

void Service::dropClients(const std::vector<ClientId>& clients, Time now) {
    for (const ClientId client : clients)
        drop(byClient_.at(client), now);
}

void Service::makeRoom(Time now) {
    if (const auto guest = admission_.expendableGuest())
        drop(*guest, now);
}

void Service::tick(Time now) {
    dropClients(coordinator_.tick(now), now);
}

Service::Reply Service::handle(ConnectionId id, const protocol::Message& message, Time now) {
    if (const auto* request = std::get_if<protocol::PredictionRequest>(&message))
        return answer(predict(*request));
    if (const auto client = connections_.at(id).client) {
        if (std::holds_alternative<protocol::Wake>(message)) {
            coordinator_.wake(*client, now);
            return {};
        }
        return refuse("airad does not take that request from a client");
    }
    if (const auto* hello = std::get_if<protocol::Hello>(&message))
        return welcome(id, *hello, now);
    if (std::holds_alternative<protocol::StatusRequest>(message))
        return answer(protocol::StatusReply{status(now)});
    return refuse("airad does not know that request");
}

Service::Reply Service::welcome(ConnectionId id, const protocol::Hello& hello, Time now) {
    Connection& connection = connections_.at(id);
    const Peer& peer = connection.peer;
    // A process is one client however often it connects, or it could take several shares.
    if (const auto earlier = byProcess_.find(peer.pid); earlier != byProcess_.end())
        drop(earlier->second, now);

    auto lease = protocol::createLease();
    if (!lease)
        return refuse(lease.error());
    const Admission::Verdict verdict = admission_.promote(id, peer.user, config_.maxClientsPerUser);
    if (!verdict.admitted) {
        ++totals_.refused;
        dropClients(coordinator_.sweep(now), now); // It will ask again.
        return refuse("airad has no room for another client of user " + std::to_string(peer.user));
    }
    if (verdict.displaced)
        drop(*verdict.displaced, now);

    const bool highPriority = hello.highPriority && config_.allowsHighPriority(peer);
    const ClientId client = coordinator_.add(peer, highPriority, std::move(lease->page), now);
    ++totals_.joined;
    connection.client = client;
    byClient_[client] = id;
    if (peer.pid > 0)
        byProcess_[peer.pid] = id;
    statusExpires_ = now;
    if (config_.logClients)
        log(Severity::Info, "joined", {{"pid", peer.pid}, {"uid", peer.user}});

    std::string notice = coordinator_.tenant(client).reniceError();
    if (hello.highPriority && !highPriority) {
        notice = "airad's configuration does not allow user " + std::to_string(peer.user) + " high priority";
        log(Severity::Warning, "priority_refused", {{"pid", peer.pid}, {"uid", peer.user}});
    }
    return {protocol::Welcome{std::move(notice)}, std::move(lease->file)};
}

protocol::PredictionReply Service::predict(const protocol::PredictionRequest& request) const {
    Features features;
    for (std::size_t i = 0; i < std::min(request.features.size(), kFeatureFields.size()); ++i)
        features.*kFeatureFields[i].member = request.features[i];
    const Prediction prediction = model_.predict(features);
    return {request.serial, prediction.cpuSeconds, prediction.gpuSeconds};
}

const std::string& Service::status(Time now) {
    dropClients(coordinator_.sweep(now), now);
    if (now >= statusExpires_) {
        status_ = coordinator_.status(config_.model, now);
        statusExpires_ = now + kStatusLifetime;
    }
    return status_;
}

} // namespace aira::airad
