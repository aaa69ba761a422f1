#include "client/session.hpp"

#include <pthread.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace aira::client {
namespace {

using namespace std::chrono_literals;
using Clock = protocol::Channel::Clock;

constexpr auto kWelcomeCheckInterval = 10ms;
constexpr Time kLongestSilence = 500ms;
constexpr std::uint32_t kMostThreads = 1 << 20;

/// Socket calls are cancellation points, and the region that the program wrote is not.
class Uncancellable {
public:
    Uncancellable() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &previous_); }
    ~Uncancellable() { pthread_setcancelstate(previous_, nullptr); }

private:
    int previous_ = PTHREAD_CANCEL_ENABLE;
};

double saneSlowdown(double slowdown) {
    return std::isfinite(slowdown) && slowdown > 0 ? slowdown : 1;
}

/// The text is leaked on purpose: a trace may still point to it, and policies change only on a reload.
const char* describePolicy(const protocol::LeaseGrant& grant) {
    std::string text = "airad policy ";
    text.append(grant.policy.data(), strnlen(grant.policy.data(), grant.policy.size()));
    const char* copy = strdup(text.c_str());
    return copy != nullptr ? copy : "airad";
}

} // namespace

Session::Session(std::vector<protocol::SocketChoice> sockets, bool highPriority)
    : sockets_(std::move(sockets)), highPriority_(highPriority) {}

const protocol::LeaseGrant* Session::refresh(Time now) {
    if (now >= nextCheck_)
        check(now);
    if (!lease_ || stalled_)
        return nullptr;
    if (const auto grant = lease_->readIfNewer(sequence_))
        adopt(*grant);
    return sequence_ != 0 ? &grant_ : nullptr;
}

void Session::adopt(const protocol::LeaseGrant& grant) {
    if (grant.policy != grant_.policy)
        reason_ = describePolicy(grant);
    grant_ = grant;
    grant_.threads = std::clamp(grant.threads, 1U, kMostThreads);
    grant_.longLaunchThreads = std::clamp(grant.longLaunchThreads, grant_.threads, kMostThreads);
    grant_.cpuSlowdown = saneSlowdown(grant.cpuSlowdown);
    grant_.gpuStartSlowdown = saneSlowdown(grant.gpuStartSlowdown);
    grant_.gpuSlowdown = saneSlowdown(grant.gpuSlowdown);
}

void Session::check(Time now) {
    const Uncancellable uncancellable;
    if (!channel_)
        connect();
    const bool waitForWelcome = !lease_ && !stalled_;
    const auto deadline = Clock::now() + (waitForWelcome ? kPatience : 0ms);
    if (channel_ && !receive(deadline) && waitForWelcome)
        stall();
    if (lease_)
        checkHeartbeat(now);
    nextCheck_ = now + (channel_ && !lease_ ? kWelcomeCheckInterval : kCheckInterval);
}

void Session::connect() {
    if (auto channel = protocol::Channel::open(sockets_); channel && channel->send(protocol::Hello{highPriority_}))
        channel_.emplace(std::move(*channel));
}

void Session::disconnect() {
    channel_.reset();
    lease_.reset();
    stalled_ = true;
}

void Session::stall() {
    stalled_ = true;
    if (lease_)
        heartbeat_ = lease_->heartbeat;
}

void Session::checkHeartbeat(Time now) {
    if (const std::uint32_t heartbeat = lease_->heartbeat; heartbeat != heartbeat_) {
        heartbeat_ = heartbeat;
        silentSince_.reset();
        stalled_ = false;
    } else if (lease_->asleep != 0) {
        silentSince_.reset();
    } else if (!silentSince_) {
        silentSince_ = now;
    } else if (now - *silentSince_ >= kLongestSilence) {
        stalled_ = true;
    }
}

std::optional<protocol::Message> Session::receive(Clock::time_point deadline) {
    auto message = channel_->receive(deadline);
    if (!message) {
        disconnect();
        return std::nullopt;
    }
    if (*message && !lease_) {
        if (std::holds_alternative<protocol::Welcome>(**message))
            acceptLease();
        else if (std::holds_alternative<protocol::Refusal>(**message))
            disconnect();
    }
    return *message;
}

void Session::acceptLease() {
    lease_ = protocol::mapLease(channel_->takeAttachment());
    if (!lease_) {
        disconnect();
        return;
    }
    sequence_ = 0;
    silentSince_.reset();
    stalled_ = false;
}

std::optional<Prediction> Session::predict(const Features& features) {
    if (!lease_ || stalled_)
        return std::nullopt;
    const Uncancellable uncancellable;
    protocol::PredictionRequest request{++serial_, {}};
    const Features finite = sanitised(features);
    for (const FeatureField& field : kFeatureFields)
        request.features.push_back(finite.*field.member);
    if (!channel_->send(request)) {
        disconnect();
        return std::nullopt;
    }

    const auto deadline = Clock::now() + kPatience;
    while (const auto message = receive(deadline)) {
        if (std::holds_alternative<protocol::Refusal>(*message))
            return std::nullopt;
        const auto* reply = std::get_if<protocol::PredictionReply>(&*message);
        if (reply != nullptr && reply->serial == serial_ && reply->cpuSeconds > 0 && reply->gpuSeconds > 0)
            return Prediction{reply->cpuSeconds, reply->gpuSeconds};
        if (Clock::now() >= deadline)
            break;
    }
    stall();
    return std::nullopt;
}

void Session::report(const protocol::Activity& activity) {
    if (lease_)
        lease_->activity.store(activity);
}

void Session::reportBegin(const protocol::Activity& activity) {
    if (!lease_)
        return;
    lease_->activity.store(activity);
    std::atomic_thread_fence(std::memory_order_seq_cst);
    if (lease_->asleep.load(std::memory_order_relaxed) != 0) {
        const Uncancellable uncancellable;
        lease_->asleep = 0;
        if (!channel_->send(protocol::Wake{}))
            disconnect();
    }
}

std::shared_ptr<protocol::LeasePage> Session::closedGpu() const {
    return lease_ && !stalled_ && lease_->gpuClosed != 0 ? lease_ : nullptr;
}

bool awaitGpuTurn(protocol::LeasePage& lease) {
    std::uint32_t heartbeat = lease.heartbeat;
    auto heardAt = Clock::now();
    while (lease.gpuClosed != 0) {
        lease.waitWhileGpuClosed(kPatience / 8);
        if (const std::uint32_t latest = lease.heartbeat; latest != heartbeat) {
            heartbeat = latest;
            heardAt = Clock::now();
        } else if (Clock::now() - heardAt >= kPatience) {
            return false;
        }
    }
    return true;
}

} // namespace aira::client
