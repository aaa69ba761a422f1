#pragma once

#include "protocol/descriptor.hpp"

#include <sys/types.h>

#include <tl/expected.hpp>

#include <string>

namespace aira::airad {

/// A listening socket and its name in the file system, which goes when this does.
class SocketFile {
public:
    /// Replaces a socket that nobody listens on, and nothing else. Who may connect is up to the folder's permissions.
    static tl::expected<SocketFile, std::string> listen(const std::string& path);

    SocketFile(SocketFile&& other) noexcept;
    SocketFile& operator=(SocketFile&&) = delete;
    ~SocketFile();

    /// Another descriptor of the socket, for the caller to own.
    [[nodiscard]] protocol::Descriptor duplicate() const;

private:
    SocketFile(protocol::Descriptor socket, std::string path);

    protocol::Descriptor socket_;
    std::string path_;
    ino_t inode_ = 0;
};

/// Makes the folder of a default socket. It refuses one that another user has made first, as anyone can in /tmp.
tl::expected<void, std::string> makeSocketFolder(const std::string& path, mode_t mode);

} // namespace aira::airad
