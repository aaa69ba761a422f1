#include "memory/link.hpp"

#include <sysexits.h>
#include <unistd.h>

#include <csignal>
#include <ctime>

namespace aira::memory {
namespace {

DeviceStatus copyAndReport(Link& link, DeviceStatus (Device::*carry)(std::span<const Transfer>),
                           std::span<const Transfer> transfers, Copy copy) {
    for (const Transfer& transfer : transfers)
        copy.bytes += transfer.bytes;
    if (copy.bytes == 0)
        return {};
    copy.wired = transfers.front().alias != nullptr;
    const double start = now();
    DeviceStatus status = (*link.device.*carry)(transfers);
    copy.seconds = now() - start;
    (copy.toDevice ? link.bytesToDevice : link.bytesToHost) += copy.bytes;
    if (status.ok() && link.options.onCopy != nullptr)
        link.options.onCopy(copy);
    return status;
}

} // namespace

double now() {
    timespec time{};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

std::vector<Transfer> Link::transfers(const Ranges& ranges) const {
    std::vector<Transfer> all;
    all.reserve(ranges.size());
    for (const Range range : ranges)
        all.push_back(transfer(range, pointerTo(range.begin)));
    return all;
}

DeviceStatus Link::upload(std::span<const Transfer> transfers) {
    return copyAndReport(*this, &Device::upload, transfers, {.toDevice = true});
}

DeviceStatus Link::startUpload(std::span<const Transfer> transfers) {
    return copyAndReport(*this, &Device::startUpload, transfers, {.toDevice = true});
}

DeviceStatus Link::download(std::span<const Transfer> transfers, CopyCause cause, ObjectId object) {
    return copyAndReport(*this, &Device::download, transfers,
                         {.cause = cause, .object = object, .instruction = faultingInstruction});
}

void stopProgram(const DeviceStatus& status) {
    const std::string message =
        "aira: stopping, because the only copy of some of the program's data is lost: " + status.message +
        ". AIRA_DEVICE=cpu runs the program without a device.\n";
    std::ignore = write(STDERR_FILENO, message.data(), message.size());
    if (status.code == DeviceStatus::Code::BadAddress) {
        sigset_t fault;
        sigemptyset(&fault);
        sigaddset(&fault, SIGSEGV);
        signal(SIGSEGV, SIG_DFL);
        pthread_sigmask(SIG_UNBLOCK, &fault, nullptr);
        raise(SIGSEGV);
    }
    _exit(EX_SOFTWARE);
}

} // namespace aira::memory
