#include "protocol/channel.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstring>

namespace aira::protocol {
namespace {

using Error = tl::unexpected<std::string>;

struct alignas(cmsghdr) ControlBuffer {
    std::array<char, CMSG_SPACE(sizeof(int))> bytes{};
};

std::pair<dev_t, ino_t> identityOf(int descriptor) {
    struct stat status{};
    if (fstat(descriptor, &status) != 0)
        return {};
    return {status.st_dev, status.st_ino};
}

/// Leaves the low numbers to the program, which may count on open() returning the lowest, or have closed stdout.
Descriptor movedOutOfTheWay(Descriptor socket) {
    for (const int lowest : {512, 3})
        if (Descriptor moved(fcntl(socket.get(), F_DUPFD_CLOEXEC, lowest)); moved)
            return moved;
    return socket;
}

bool runByRootOrUs(int socket) {
    ucred peer{};
    socklen_t size = sizeof peer;
    return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && (peer.uid == 0 || peer.uid == geteuid());
}

tl::expected<Descriptor, std::string> connectTo(const SocketChoice& choice) {
    const auto address = socketAddress(choice.path);
    if (!address)
        return Error(address.error());
    // A stopped daemon's backlog fills, and a blocking connect would then wait for ever.
    Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (!socket || connect(socket.get(), reinterpret_cast<const sockaddr*>(&*address), sizeof *address) != 0)
        return Error(std::strerror(errno));
    if (!choice.named && !runByRootOrUs(socket.get()))
        return Error("another user is listening there");
    return movedOutOfTheWay(std::move(socket));
}

} // namespace

tl::expected<Channel, std::string> Channel::open(const std::vector<SocketChoice>& sockets) {
    std::string problems;
    for (const SocketChoice& choice : sockets) {
        auto socket = connectTo(choice);
        if (socket)
            return Channel(std::move(*socket));
        problems += (problems.empty() ? "" : "; ") + choice.path + ": " + socket.error();
    }
    return Error(sockets.empty() ? "AIRA_SOCKET is off" : problems);
}

Channel::Channel(Descriptor socket) : socket_(std::move(socket)), identity_(identityOf(socket_.get())) {}

Channel::~Channel() {
    if (!intact())
        socket_.release();
}

bool Channel::intact() const {
    return socket_ && identityOf(socket_.get()) == identity_;
}

bool Channel::send(const Message& message) {
    const std::string frame = encode(message);
    return intact() && sendWithAttachment(socket_.get(), frame, -1) == static_cast<ssize_t>(frame.size());
}

tl::expected<std::optional<Message>, std::string> Channel::receive(Clock::time_point deadline) {
    if (!intact())
        return Error("the program closed the socket");
    while (true) {
        if (auto message = decoder_.next(); !message || *message)
            return message;
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
        pollfd watch{socket_.get(), POLLIN, 0};
        if (poll(&watch, 1, left > 0 ? static_cast<int>(left) : 0) > 0) {
            if (!readAvailable())
                return Error("the daemon closed the connection");
        } else if (left <= 0) {
            return std::nullopt;
        }
    }
}

bool Channel::readAvailable() {
    std::array<char, 4096> bytes;
    iovec part{bytes.data(), bytes.size()};
    ControlBuffer control;
    msghdr header{};
    header.msg_iov = &part;
    header.msg_iovlen = 1;
    header.msg_control = control.bytes.data();
    header.msg_controllen = CMSG_LEN(sizeof(int));

    const ssize_t count = recvmsg(socket_.get(), &header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    if (count <= 0)
        return count < 0 && (errno == EAGAIN || errno == EINTR);
    if (const cmsghdr* rights = CMSG_FIRSTHDR(&header); rights != nullptr && rights->cmsg_type == SCM_RIGHTS) {
        int number = -1;
        std::memcpy(&number, CMSG_DATA(rights), sizeof number);
        attachment_ = Descriptor(number);
    }
    decoder_.feed({bytes.data(), static_cast<std::size_t>(count)});
    return true;
}

ssize_t sendWithAttachment(int socket, std::string_view bytes, int attachment) {
    iovec part{const_cast<char*>(bytes.data()), bytes.size()};
    ControlBuffer control;
    msghdr header{};
    header.msg_iov = &part;
    header.msg_iovlen = 1;
    if (attachment >= 0) {
        header.msg_control = control.bytes.data();
        header.msg_controllen = control.bytes.size();
        cmsghdr* rights = CMSG_FIRSTHDR(&header);
        rights->cmsg_level = SOL_SOCKET;
        rights->cmsg_type = SCM_RIGHTS;
        rights->cmsg_len = CMSG_LEN(sizeof attachment);
        std::memcpy(CMSG_DATA(rights), &attachment, sizeof attachment);
    }
    return sendmsg(socket, &header, MSG_DONTWAIT | MSG_NOSIGNAL);
}

} // namespace aira::protocol
