#include "dispatch/placement/history.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cinttypes>
#include <climits>
#include <cstdio>
#include <cstring>
#include <filesystem>

namespace aira::placement {
namespace {

constexpr History::Kind kTimings{{"aira-history", 1}, "timings"};

std::string formatSamples(const char* device, const Samples& samples) {
    std::string text = std::string(" ") + device + ' ' + std::to_string(samples.size());
    for (const double value : samples.values())
        text += ' ' + formatNumber(value);
    return text;
}

std::string format(const KernelTimings& timings) {
    std::string body = "toll " + formatNumber(timings.toll) + " since-gpu " + formatNumber(timings.secondsSinceGpu) +
                       " since-cpu " + formatNumber(timings.secondsSinceCpu) + '\n';
    for (const auto& [sizeClass, size] : timings.sizes) {
        body += "size " + std::to_string(sizeClass.magnitude) + " threads " + std::to_string(sizeClass.threads) +
                " launches " + std::to_string(size.launches > 0 ? size.launches : size.launchesLastRun) +
                formatSamples("cpu", size.cpu) + formatSamples("gpu", size.gpu) + " mean " + formatNumber(size.mean()) +
                '\n';
    }
    return body;
}

Samples readSamples(WordReader& reader, const char* device) {
    Samples samples;
    reader.expect(device);
    for (std::uint64_t left = reader.count(Samples::kCapacity); left > 0; --left) {
        if (const double value = reader.number(); value > 0)
            samples.add(value);
    }
    return samples;
}

tl::expected<KernelTimings, std::string> parse(const std::string& body) {
    WordReader reader(body);
    const auto number = [&](const char* keyword) {
        reader.expect(keyword);
        return reader.number();
    };
    const auto count = [&](const char* keyword, std::uint64_t most) {
        reader.expect(keyword);
        return reader.count(most);
    };

    KernelTimings timings;
    timings.toll = number("toll");
    timings.secondsSinceGpu = number("since-gpu");
    timings.secondsSinceCpu = number("since-cpu");
    while (!reader.atEnd()) {
        SizeClass sizeClass;
        sizeClass.magnitude = static_cast<int>(count("size", INT_MAX));
        sizeClass.threads = static_cast<int>(count("threads", INT_MAX));
        SizeTimings& size = timings.sizes[sizeClass];
        size.launchesLastRun = count("launches", UINT64_MAX);
        size.cpu = readSamples(reader, "cpu");
        size.gpu = readSamples(reader, "gpu");
        size.meanLastRun = reader.accept("mean") ? std::max(reader.number(), 0.0) : 0;
    }
    if (!reader.good())
        return tl::make_unexpected(WordReader::kFault);
    return timings;
}

/// Failures show when the file is written. The folders are private because timings tell what a user runs.
void createFolders(const std::string& folder) {
    for (std::size_t slash = folder.find('/', 1); slash != std::string::npos; slash = folder.find('/', slash + 1))
        mkdir(folder.substr(0, slash).c_str(), 0700);
    mkdir(folder.c_str(), 0700);
}

} // namespace

History::History(std::string folder, std::string_view hardware)
    : folder_(std::move(folder)), hardwareHash_(hashText(hardware)) {}

tl::expected<KernelTimings, std::string> History::load(std::uint64_t codeHash) const {
    KernelTimings timings;
    const auto keep = [&](KernelTimings parsed) { timings = std::move(parsed); };
    return read(kTimings, codeHash, [&](const std::string& body) { return parse(body).map(keep); }).map([&] {
        return timings;
    });
}

History::Status History::save(std::uint64_t codeHash, const KernelTimings& timings) const {
    return write(kTimings, codeHash, format(timings));
}

History::Status History::checkWritable(const std::string& folder) {
    std::error_code error;
    std::filesystem::path existing = std::filesystem::absolute(folder, error);
    while (!std::filesystem::exists(existing, error) && existing.has_relative_path())
        existing = existing.parent_path();
    if (access((existing / ".").c_str(), W_OK | X_OK) != 0)
        return tl::make_unexpected("cannot write in " + existing.string() + ": " + std::strerror(errno));
    return {};
}

History::Status History::read(Kind kind, std::uint64_t key,
                              const std::function<Status(const std::string&)>& parse) const {
    const std::string path = pathOf(kind, key);
    if (access(path.c_str(), R_OK) != 0)
        return {};
    const Status status = readWholeFile(path, kind.maxBytes)
                              .and_then([&](const std::string& text) { return unseal(kind.format, text); })
                              .and_then(parse);
    if (status)
        return {};
    const bool setAside = std::rename(path.c_str(), (path + ".damaged").c_str()) == 0;
    return tl::make_unexpected(path + ": " + status.error() + (setAside ? "; set aside as *.damaged" : "; ignored"));
}

History::Status History::write(Kind kind, std::uint64_t key, const std::string& body) const {
    createFolders(folder_);
    const std::string path = pathOf(kind, key);
    return writeAtomically(path, seal(kind.format, body)).map_error([&](const std::string& problem) {
        return path + ": " + problem;
    });
}

std::string History::pathOf(Kind kind, std::uint64_t key) const {
    // With the version in the name, programs built by different releases leave each other's files alone.
    std::array<char, 64> name{};
    std::snprintf(name.data(), name.size(), "/%016" PRIx64 "-%016" PRIx64 "-v%d.", key, hardwareHash_,
                  kind.format.version);
    return folder_ + name.data() + kind.suffix;
}

} // namespace aira::placement
