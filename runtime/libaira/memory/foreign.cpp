#include "memory/foreign.hpp"

#include "memory/callers.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <string>
#include <string_view>

namespace aira::memory {
namespace {

std::string readFile(const std::string& path) {
    std::string text;
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return text;
    std::array<char, kPageBytes> buffer;
    for (ssize_t count = 0; (count = read(descriptor, buffer.data(), buffer.size())) > 0;)
        text.append(buffer.data(), count);
    close(descriptor);
    return text;
}

/// Reading a device's registers can have effects, and the kernel's own pages hold none of the program's data.
bool isOrdinary(std::string_view line) {
    const auto has = [&](std::string_view text) { return line.find(text) != std::string_view::npos; };
    return !has(" [v") && (!has(" /dev/") || has(" /dev/shm/") || has(" /dev/zero"));
}

} // namespace

std::vector<Range> listMappings() {
    const std::string text = readFile("/proc/self/maps");
    std::vector<Range> mappings;
    bool afterFileData = false;
    for (std::size_t begin = 0, end = 0; (end = text.find('\n', begin)) != std::string::npos; begin = end + 1) {
        // A line is "begin-end rwxp offset device inode path".
        const std::string_view line = std::string_view(text).substr(begin, end - begin);
        char* rest = nullptr;
        Range range;
        range.begin = std::strtoull(&text[begin], &rest, 16);
        range.end = std::strtoull(rest + 1, &rest, 16);
        const bool writable = rest[2] == 'w';
        const bool isFile = line.find('/') != std::string_view::npos;
        if (rest[1] != 'r' || !isOrdinary(line))
            continue;
        // A global can begin in a library's last page of data and go on in the anonymous pages that follow it.
        if (afterFileData && writable && !isFile && mappings.back().end == range.begin)
            mappings.back().end = range.end;
        else
            mappings.push_back(range);
        afterFileData = isFile && writable;
    }
    return mappings;
}

bool isMapped(Address address) {
    return msync(pointerTo(roundDown(address, kPageBytes)), kPageBytes, MS_ASYNC) == 0;
}

std::size_t readCarefully(Range range, std::byte* to) {
    const iovec local{to, range.size()};
    const iovec remote{pointerTo(range.begin), range.size()};
    const long count = syscall(SYS_process_vm_readv, getpid(), &local, 1, &remote, 1, 0);
    if (count >= 0 || errno == EFAULT)
        return std::max(count, 0L);

    // Some sandboxes forbid that call. A pipe also refuses bad addresses, a page at a time.
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
        return 0;
    std::size_t done = 0;
    while (done < range.size()) {
        const Address from = range.begin + done;
        const long bytes = std::min(range.end, roundDown(from, kPageBytes) + kPageBytes) - from;
        if (syscall(SYS_write, ends[1], from, bytes) != bytes || read(ends[0], to + done, bytes) != bytes)
            break;
        done += bytes;
    }
    close(ends[0]);
    close(ends[1]);
    return done;
}

Range stackAbove(Address floor) {
    AIRA_THREAD_LOCAL static Range stack;
    pthread_attr_t attributes;
    if (stack.empty() && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        void* lowest = nullptr;
        std::size_t bytes = 0;
        pthread_attr_getstack(&attributes, &lowest, &bytes);
        pthread_attr_destroy(&attributes);
        stack = Range::clamped(addressOf(lowest), bytes);
    }
    // With no limit on its size, the main thread's stack is said to reach down to whatever is mapped next.
    constexpr std::size_t kLargestStack = std::size_t{1} << 38;
    return stack.holds(floor) && stack.end - floor < kLargestStack ? Range{floor, stack.end} : Range{};
}

bool faultsAreObserved() {
    const char* preloaded = std::getenv("LD_PRELOAD");
    if (preloaded != nullptr && std::string_view(preloaded).find("vgpreload") != std::string_view::npos)
        return true;
    const std::string status = readFile("/proc/self/status");
    constexpr std::string_view kField = "TracerPid:";
    const std::size_t field = status.find(kField);
    const long tracer = field == std::string::npos ? 0 : std::strtol(&status[field + kField.size()], nullptr, 10);
    if (tracer == 0)
        return false;
    const std::string name = readFile("/proc/" + std::to_string(tracer) + "/comm");
    return name.find("gdb") != std::string::npos || name.find("lldb") != std::string::npos;
}

} // namespace aira::memory
