#include "dispatch/own_names.hpp"

#include "memory/redirect.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>
#include <initializer_list>

// One for each name in the `--wrap` list of CMakeLists.txt.
extern "C" {

ssize_t __wrap_read(int file, void* buffer, size_t bytes) {
    return syscall(SYS_read, file, buffer, bytes);
}

ssize_t __wrap_write(int file, const void* buffer, size_t bytes) {
    return syscall(SYS_write, file, buffer, bytes);
}

int __wrap_open(const char* path, int flags, mode_t mode) {
    return syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

int __wrap_close(int file) {
    return syscall(SYS_close, file);
}

int __wrap_stat(const char* path, struct stat* status) {
    return fstatat(AT_FDCWD, path, status, 0);
}

int __wrap_access(const char* path, int mode) {
    return syscall(SYS_faccessat, AT_FDCWD, path, mode);
}

int __wrap_unlink(const char* path) {
    return syscall(SYS_unlinkat, AT_FDCWD, path, 0);
}

int __wrap_flock(int file, int operation) {
    return syscall(SYS_flock, file, operation);
}

int __wrap_socket(int domain, int type, int protocol) {
    return syscall(SYS_socket, domain, type, protocol);
}

int __wrap_connect(int file, const sockaddr* address, socklen_t bytes) {
    return syscall(SYS_connect, file, address, bytes);
}

int __wrap_poll(pollfd* files, nfds_t count, int milliseconds) {
    const timespec timeout{milliseconds / 1000, milliseconds % 1000 * 1'000'000L};
    return ppoll(files, count, milliseconds < 0 ? nullptr : &timeout, nullptr);
}

} // extern "C"

namespace aira {

const char* nameTakenFromDriver() {
    for (const char* name : {"read", "write", "open", "close", "stat", "access", "unlink", "flock", "socket", "connect",
                             "bind", "listen", "send", "poll", "select", "pipe", "ioctl"}) {
        void* definition = dlsym(RTLD_DEFAULT, name);
        Dl_info info;
        link_map* object = nullptr;
        if (dladdr1(definition, &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) != 0 &&
            object->l_prev == nullptr && !memory::isLinkageStub(definition))
            return name;
    }
    return nullptr;
}

} // namespace aira
