#pragma once

#include "protocol/descriptor.hpp"
#include "protocol/messages.hpp"
#include "protocol/socket_path.hpp"

#include <chrono>

namespace aira::protocol {

/// A connection to the daemon that can live inside someone else's program.
///
/// It never blocks past a deadline and never raises SIGPIPE. The program may close descriptors that it did not open
/// and reuse their numbers, so before each use the channel checks that the number still names its socket.
class Channel {
public:
    using Clock = std::chrono::steady_clock;

    /// Connects to the first socket that has a listener. The error says what was wrong with each.
    static tl::expected<Channel, std::string> open(const std::vector<SocketChoice>& sockets);

    Channel(Channel&&) noexcept = default;
    Channel& operator=(Channel&&) = delete;
    ~Channel();

    /// False if the daemon is gone or has long stopped reading; the channel is then useless.
    bool send(const Message& message);

    /// The next message; none if the deadline passes first. After an error the channel is useless.
    tl::expected<std::optional<Message>, std::string> receive(Clock::time_point deadline);

    /// The descriptor that came with the latest message that had one.
    Descriptor takeAttachment() { return std::move(attachment_); }

private:
    explicit Channel(Descriptor socket);
    [[nodiscard]] bool intact() const;
    bool readAvailable();

    Descriptor socket_;
    std::pair<dev_t, ino_t> identity_;
    Decoder decoder_{kMaxReplyBytes};
    Descriptor attachment_;
};

/// Sends what fits without blocking, with `attachment` unless it is negative. Returns as sendmsg does.
ssize_t sendWithAttachment(int socket, std::string_view bytes, int attachment);

} // namespace aira::protocol
