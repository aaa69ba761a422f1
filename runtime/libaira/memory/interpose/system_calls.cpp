/// Functions that hand the program's memory to the kernel, which answers a protected page with EFAULT.
///
/// Each takes up to six integers or pointers, so one shape of stand-in forwards them all: it says what the arguments
/// point to, and passes the registers on as they came.
#include "memory/host_access.hpp"
#include "memory/interpose/interpose.hpp"
#include "memory/memory.hpp"

#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include <climits>
#include <cstdio>
#include <cstring>
#include <span>

namespace aira::memory {
namespace {

enum class Flow : std::uint8_t { ToKernel, FromKernel };

class Call {
public:
    explicit Call(const std::array<Address, 6>& arguments) : arguments_(arguments) {}

    /// The argument at `index` is a buffer, and the next is its size.
    void buffer(std::size_t index, Flow flow) { use(pointerTo(arguments_[index]), arguments_[index + 1], flow); }

    /// An array of `iovec`, and their number.
    void vectors(std::size_t index, Flow flow) {
        useVectors(as<iovec>(index), static_cast<unsigned>(arguments_[index + 1]), flow);
    }

    void message(std::size_t index, Flow flow) { useMessage(as<msghdr>(index), flow); }

    void messages(std::size_t index, Flow flow) {
        const std::size_t count = as<mmsghdr>(index) != nullptr ? static_cast<unsigned>(arguments_[index + 1]) : 0;
        for (const mmsghdr& entry : std::span(as<mmsghdr>(index), std::min<std::size_t>(count, IOV_MAX))) {
            buffers_.writes(&entry, sizeof entry);
            useMessage(&entry.msg_hdr, flow);
        }
    }

    /// A buffer that is the first argument, followed at `index` by an item's size, their number and a stream.
    void items(std::size_t index, Flow flow) {
        const std::size_t bytes = arguments_[index] * arguments_[index + 1];
        const FILE* stream = as<FILE>(index + 2);
        // Less than the stream's own buffer goes through that, and the copy faults as any other would.
        const auto buffered = static_cast<std::size_t>(stream->_IO_buf_end - stream->_IO_buf_base);
        if (bytes >= buffered || buffered < BUFSIZ / 8)
            use(pointerTo(arguments_[0]), bytes, flow);
    }

    /// Any of the arguments from `first` up to `end` can be a path or a small structure.
    void small(std::size_t first, std::size_t end) {
        for (std::size_t index = first; index < end; ++index)
            buffers_.mayUse(arguments_[index], kPageBytes);
    }

    /// For `exec`. Reading the strings brings them home, and leaves no pin behind in the parent of a `vfork`.
    void strings(std::size_t index) const {
        for (const char* const* text = as<const char*>(index); text != nullptr && *text != nullptr; ++text)
            touch(*text);
    }
    void string(std::size_t index) const { touch(as<char>(index)); }

    /// A system call by number.
    void raw(long number) {
        switch (number) {
        case SYS_write:
        case SYS_pwrite64:
            return buffer(1, Flow::ToKernel);
        case SYS_read:
        case SYS_pread64:
            return buffer(1, Flow::FromKernel);
        case SYS_writev:
        case SYS_pwritev:
        case SYS_pwritev2:
            return vectors(1, Flow::ToKernel);
        case SYS_readv:
        case SYS_preadv:
        case SYS_preadv2:
        case SYS_vmsplice:
            return vectors(1, Flow::FromKernel);
        case SYS_sendmsg:
        case SYS_recvmsg:
            return message(1, Flow::FromKernel);
        case SYS_sendmmsg:
        case SYS_recvmmsg:
            return messages(1, Flow::FromKernel);
        case SYS_futex:
            return buffers_.writes(pointerTo(arguments_[0]), sizeof(int));
        case SYS_munmap:
        case SYS_mremap:
            noteUnmapping(Range::clamped(arguments_[0], arguments_[1]).outward(), true);
            return;
        case SYS_mprotect:
            return noteProtection(Range::clamped(arguments_[0], arguments_[1]).outward(),
                                  static_cast<int>(arguments_[2]));
        case SYS_clock_gettime:
        case SYS_gettimeofday:
            finishLaunches();
            return small(0, 2);
        case SYS_gettid:
        case SYS_getpid:
        case SYS_sched_yield:
            return;
        default:
            // A pointer's size, if it has one, is nearly always the next argument.
            for (std::size_t index = 0; index < arguments_.size(); ++index)
                buffers_.mayUse(arguments_[index], std::max(kPageBytes, index < 5 ? arguments_[index + 1] : 0));
        }
    }

private:
    template <class Pointee>
    [[nodiscard]] const Pointee* as(std::size_t index) const {
        return arguments_[index] >= kLowestAddress ? reinterpret_cast<const Pointee*>(arguments_[index]) : nullptr;
    }

    static void touch(const volatile char* text) {
        while (text != nullptr && *text != '\0')
            ++text;
    }

    void use(const void* memory, std::size_t bytes, Flow flow) {
        if (flow == Flow::ToKernel)
            buffers_.reads(memory, bytes);
        else
            buffers_.writes(memory, bytes);
    }

    void useVectors(const iovec* vectors, std::size_t count, Flow flow) {
        if (vectors == nullptr || count > IOV_MAX)
            return;
        buffers_.reads(vectors, count * sizeof *vectors);
        for (const iovec& vector : std::span(vectors, count))
            use(vector.iov_base, vector.iov_len, flow);
    }

    void useMessage(const msghdr* header, Flow flow) {
        if (header == nullptr)
            return;
        use(header, sizeof *header, flow);
        use(header->msg_name, header->msg_namelen, flow);
        use(header->msg_control, header->msg_controllen, flow);
        useVectors(header->msg_iov, header->msg_iovlen, flow);
    }

    std::array<Address, 6> arguments_;
    SystemCallBuffers buffers_;
};

} // namespace

#define AIRA_INTERPOSE_CALL(name, ...)                                                                                 \
    AIRA_INTERPOSE(long, name, Address a, Address b, Address c, Address d, Address e, Address f) {                     \
        Call call({a, b, c, d, e, f});                                                                                 \
        if (AIRA_CALLER() != Caller::Runtime && interposedFirst)                                                       \
            __VA_ARGS__;                                                                                               \
        return AIRA_NEXT(name)(a, b, c, d, e, f);                                                                      \
    }

#include "memory/interpose/system_calls.def"

AIRA_INTERPOSE(long, syscall, long number, Address a, Address b, Address c, Address d, Address e, Address f) {
    Call call({a, b, c, d, e, f});
    if (AIRA_CALLER() != Caller::Runtime && interposedFirst)
        call.raw(number);
    return AIRA_NEXT(syscall)(number, a, b, c, d, e, f);
}

} // namespace aira::memory
