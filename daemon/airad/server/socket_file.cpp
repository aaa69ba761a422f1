#include "server/socket_file.hpp"

#include "protocol/socket_path.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <cerrno>
#include <chrono>
#include <cstring>
#include <thread>

namespace aira::airad {
namespace {

using protocol::Descriptor;
using Error = tl::unexpected<std::string>;

std::string folderOf(const std::string& path) {
    const std::size_t slash = path.rfind('/');
    return slash == std::string::npos ? "." : path.substr(0, std::max<std::size_t>(slash, 1));
}

Descriptor newSocket() {
    return Descriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

/// Keeps two daemons that start together from each taking the other's new socket for a stale one.
/// Anyone can lock a public folder, so this gives up rather than wait for long.
Descriptor lockFolder(const std::string& path) {
    Descriptor folder(open(folderOf(path).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    for (int tries = 0; folder && tries < 100 && flock(folder.get(), LOCK_EX | LOCK_NB) != 0; ++tries)
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return folder;
}

tl::expected<void, std::string> removeIfStale(const std::string& path, const sockaddr_un& address) {
    struct stat status{};
    if (lstat(path.c_str(), &status) != 0)
        return {};
    if (!S_ISSOCK(status.st_mode))
        return Error(S_ISDIR(status.st_mode) ? "it is a directory" : "it is a file that is not a socket");
    // A stopped daemon with a full backlog gives EAGAIN, and is still there.
    const Descriptor probe = newSocket();
    if (connect(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 || errno == EAGAIN)
        return Error("another daemon is already listening there");
    if (errno != ECONNREFUSED || unlink(path.c_str()) != 0)
        return Error(std::strerror(errno));
    return {};
}

ino_t inodeOf(const std::string& path) {
    struct stat status{};
    return lstat(path.c_str(), &status) == 0 ? status.st_ino : 0;
}

} // namespace

tl::expected<SocketFile, std::string> SocketFile::listen(const std::string& path) {
    const auto fail = [&](const std::string& reason) { return Error("cannot listen on " + path + ": " + reason); };
    const auto address = protocol::socketAddress(path);
    if (!address)
        return fail(address.error());
    const Descriptor lock = lockFolder(path);
    if (const auto removed = removeIfStale(path, *address); !removed)
        return fail(removed.error());

    Descriptor socket = newSocket();
    const mode_t mask = umask(S_IXUSR | S_IXGRP | S_IXOTH);
    const bool bound = bind(socket.get(), reinterpret_cast<const sockaddr*>(&*address), sizeof *address) == 0;
    umask(mask);
    if (!bound || ::listen(socket.get(), SOMAXCONN) != 0)
        return fail(std::strerror(errno));
    return SocketFile(std::move(socket), path);
}

SocketFile::SocketFile(Descriptor socket, std::string path)
    : socket_(std::move(socket)), path_(std::move(path)), inode_(inodeOf(path_)) {}

SocketFile::SocketFile(SocketFile&& other) noexcept = default;

SocketFile::~SocketFile() {
    if (socket_ && inodeOf(path_) == inode_) // The name may have passed to a later daemon.
        unlink(path_.c_str());
}

Descriptor SocketFile::duplicate() const {
    return Descriptor(fcntl(socket_.get(), F_DUPFD_CLOEXEC, 0));
}

tl::expected<void, std::string> makeSocketFolder(const std::string& path, mode_t mode) {
    const std::string folder = folderOf(path);
    const mode_t mask = umask(0);
    const bool exists = mkdir(folder.c_str(), mode) == 0 || errno == EEXIST;
    umask(mask);
    struct stat status{};
    if (!exists || lstat(folder.c_str(), &status) != 0)
        return Error("cannot create " + folder + ": " + std::strerror(errno));
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid())
        return Error(folder + " is not a directory that belongs to this user");
    return {};
}

} // namespace aira::airad
