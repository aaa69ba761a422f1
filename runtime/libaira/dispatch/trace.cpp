#include "dispatch/trace.hpp"

#include "dispatch/json.hpp"
#include "predictor/sealed_file.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <climits>
#include <cmath>
#include <cstring>

namespace aira {
namespace {

constexpr int kVersion = 1;

/// Text of bounded length, built without the heap or the locale.
class ShortText {
public:
    ShortText& operator<<(std::string_view text) {
        size_ += text.copy(buffer_.data() + size_, buffer_.size() - size_);
        return *this;
    }
    ShortText& operator<<(std::integral auto value) { return put(value); }
    ShortText& operator<<(double seconds) { return put(seconds, std::chars_format::fixed, 9); }

    [[nodiscard]] std::string_view view() const { return {buffer_.data(), size_}; }

private:
    ShortText& put(auto... arguments) {
        size_ = std::to_chars(buffer_.data() + size_, buffer_.end(), arguments...).ptr - buffer_.data();
        return *this;
    }

    std::array<char, 400> buffer_{};
    std::size_t size_ = 0;
};

void finish(ShortText& text, double start, double seconds) {
    text << ",\"seconds\":" << seconds << ",\"start\":" << start << ",\"pid\":" << getpid()
         << ",\"version\":" << kVersion << "}\n";
}

void appendFeatures(std::string& line, const Features& features) {
    line += ",\"features\":{";
    for (const FeatureField& field : kFeatureFields) {
        appendJsonString(line, field.name);
        line += ':' + formatNumber(features.*field.member) + ',';
    }
    line.back() = '}';
}

/// The file and the offset of some code, as addr2line takes them; empty if it is in no file.
std::string describeCode(std::uintptr_t address) {
    dl_find_object found;
    if (_dl_find_object(reinterpret_cast<void*>(address), &found) != 0)
        return "";
    std::string path = found.dlfo_link_map->l_name;
    if (path.empty()) {
        path.resize(PATH_MAX);
        path.resize(std::max<ssize_t>(readlink("/proc/self/exe", path.data(), path.size()), 0));
    }
    std::string fields = ",\"module\":";
    appendJsonString(fields, path);
    return fields + ",\"offset\":" + std::to_string(address - found.dlfo_link_map->l_addr);
}

} // namespace

EventFields& EventFields::add(std::string_view name, std::string_view text) {
    appendJsonString(json_ += ',', name);
    appendJsonString(json_ += ':', text);
    return *this;
}

EventFields& EventFields::add(std::string_view name, double number) {
    appendJsonString(json_ += ',', name);
    json_ += ':' + formatNumber(number);
    return *this;
}

EventFields& EventFields::addWatts(power::Draw watts, bool cpuMeasured, bool gpuMeasured) {
    const auto rounded = [](double value) { return std::round(value * 10) / 10; };
    add("cpu_watts", rounded(watts.cpu)).add("cpu_watts_are", cpuMeasured ? "measured" : "estimated");
    if (watts.gpu > 0)
        add("gpu_watts", rounded(watts.gpu)).add("gpu_watts_are", gpuMeasured ? "measured" : "estimated");
    return *this;
}

tl::expected<void, std::string> Trace::open(const std::string& path) {
    // O_NONBLOCK refuses a FIFO that nobody reads, rather than hang.
    int descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NONBLOCK, 0666);
    if (descriptor < 0)
        return tl::make_unexpected(strerrordesc_np(errno));
    fcntl(descriptor, F_SETFL, O_APPEND);

    // /dev/stderr and its like may lead to a log that holds more than the trace.
    const bool borrowed = path.starts_with("/dev/std") || path.starts_with("/dev/fd/") || path.starts_with("/proc/");
    if (!borrowed && (flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)) {
        [[maybe_unused]] const int failed = ftruncate(descriptor, 0); // As it does on a pipe.
    }
    // Waits only for another process to finish emptying the file, and not for long.
    for (int attempt = 0; !borrowed && attempt < 50 && flock(descriptor, LOCK_SH | LOCK_NB) != 0; ++attempt) {
        if (errno != EWOULDBLOCK)
            break;
        usleep(1000);
    }

    // A program that closes every descriptor would be given the same low number for a file of its own.
    constexpr int kOutOfTheWay = 900;
    if (const int high = fcntl(descriptor, F_DUPFD_CLOEXEC, kOutOfTheWay); high >= 0) {
        close(descriptor);
        descriptor = high;
    }
    descriptor_ = descriptor;
    return {};
}

void Trace::write(const LaunchEvent& event) {
    std::string line = R"({"event":"launch","kernel":)";
    line.reserve(512);
    appendJsonString(line, event.kernel);
    line += ",\"device\":";
    appendJsonString(line, event.device);
    line += ",\"reason\":";
    appendJsonString(line, event.reason);
    if (event.device == "cpu")
        appendJsonString(line += ",\"cause\":", kLaunchCauses[static_cast<std::size_t>(event.cause)]);
    if (!event.variant.empty())
        appendJsonString(line += ",\"variant\":", event.variant);
    if (event.features)
        appendFeatures(line, *event.features);
    if (const auto& usage = event.usage) {
        line += EventFields()
                    .addWatts(usage->watts, usage->isMeasured(power::Rail::Cpu), usage->isMeasured(power::Rail::Gpu))
                    .json();
    }

    ShortText numbers;
    numbers << ",\"threads\":" << event.threads;
    if (event.iterations)
        numbers << ",\"iterations\":" << *event.iterations;
    if (event.deviceIterations)
        numbers << ",\"device_iterations\":" << *event.deviceIterations << ",\"chunks\":" << event.chunks;
    if (event.transferSeconds)
        numbers << ",\"transfer_seconds\":" << *event.transferSeconds;
    if (event.kernelSeconds)
        numbers << ",\"kernel_seconds\":" << *event.kernelSeconds;
    finish(numbers, event.start, event.seconds);
    append(line += numbers.view());
}

void Trace::write(std::string_view kind, const EventFields& fields, double start, double seconds) {
    std::string line = R"({"event":)";
    appendJsonString(line, kind);
    ShortText numbers;
    finish(numbers, start, seconds);
    append(line.append(fields.json()).append(numbers.view()));
}

void Trace::write(const CopyEvent& event) {
    ShortText line;
    line << R"({"event":"copy","to":")" << (event.toDevice ? "device" : "host") << R"(","bytes":)" << event.bytes
         << R"(,"cause":")" << event.cause << (event.wired ? R"(","wired":true)" : "\"");
    const std::size_t middle = line.view().size();
    finish(line, event.start, event.seconds);
    if (event.instruction == 0)
        append(line.view());
    else
        append(std::string(line.view()).insert(middle, describeCode(event.instruction)));
}

void Trace::write(const FusionEvent& event) {
    ShortText line;
    line << R"({"event":"fusion","launches":)" << static_cast<std::uint64_t>(event.launches);
    finish(line, event.start, 0);
    append(line.view());
}

void Trace::append(std::string_view line) {
    const int descriptor = descriptor_;
    while (descriptor >= 0 && !line.empty()) {
        const ssize_t written = ::write(descriptor, line.data(), line.size());
        if (written > 0) {
            line.remove_prefix(static_cast<std::size_t>(written));
        } else if (errno != EINTR) {
            ShortText message;
            message << "aira: AIRA_TRACE: the trace stops here: " << strerrordesc_np(errno) << "\n";
            if (descriptor_.exchange(-1) >= 0) {
                [[maybe_unused]] const ssize_t told =
                    ::write(STDERR_FILENO, message.view().data(), message.view().size());
            }
            return;
        }
    }
}

} // namespace aira
