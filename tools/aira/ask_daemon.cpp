#include "ask_daemon.hpp"

#include "protocol/channel.hpp"

namespace aira::cli {

tl::expected<protocol::Message, std::string> askDaemon(const protocol::Message& request,
                                                       std::chrono::milliseconds patience) {
    using Error = tl::unexpected<std::string>;
    const auto noAnswer = [](const std::string& reason) { return Error("no daemon answers (" + reason + ")"); };

    auto channel = protocol::Channel::open(protocol::clientSockets(protocol::SocketEnvironment::current()));
    if (!channel)
        return noAnswer(channel.error());
    if (!channel->send(request))
        return noAnswer("it closed the connection");
    auto answer = channel->receive(protocol::Channel::Clock::now() + patience);
    if (!answer)
        return noAnswer(answer.error());
    if (!*answer)
        return noAnswer("it has said nothing for " + std::to_string(patience.count()) + " ms, and may be stopped");
    if (const auto* refusal = std::get_if<protocol::Refusal>(&**answer))
        return Error(refusal->reason);
    return std::move(**answer);
}

} // namespace aira::cli
