#pragma once

#include "protocol/messages.hpp"

#include <chrono>

namespace aira::cli {

/// One request and its answer, on a connection of their own. A refusal is an error.
tl::expected<protocol::Message, std::string> askDaemon(const protocol::Message& request,
                                                       std::chrono::milliseconds patience);

/// The same, for an answer of one kind.
template <typename Answer>
tl::expected<Answer, std::string> ask(const protocol::Message& request, std::chrono::milliseconds patience) {
    auto message = askDaemon(request, patience);
    if (!message)
        return tl::make_unexpected(message.error());
    if (auto* answer = std::get_if<Answer>(&*message))
        return std::move(*answer);
    return tl::make_unexpected("the daemon's answer makes no sense");
}

} // namespace aira::cli
