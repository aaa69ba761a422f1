#include "predictor/sealed_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstring>

namespace aira {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kSpace = " \n";

std::string checksumLine(std::string_view text) {
    std::array<char, 16> digits{};
    char* end = std::to_chars(digits.begin(), digits.end(), hashText(text), 16).ptr;
    return "checksum " + std::string(digits.data(), end);
}

tl::unexpected<std::string> systemError(const char* action) {
    const char* cause = strerrordesc_np(errno);
    return tl::make_unexpected(std::string(action) + ": " + cause);
}

class Descriptor {
public:
    explicit Descriptor(int fd) : fd_(fd) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() {
        if (fd_ >= 0)
            close(fd_);
    }
    [[nodiscard]] int get() const { return fd_; }

private:
    int fd_;
};

bool writeAll(int fd, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = write(fd, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR)
            return false;
        bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
    }
    return true;
}

template <class Number>
bool parseWhole(std::string_view text, Number& value) {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    return error == std::errc() && end == text.end();
}

} // namespace

std::uint64_t hashText(std::string_view text) noexcept {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const char c : text)
        hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
    return hash;
}

std::string seal(FileFormat format, std::string_view body) {
    std::string text = std::string(format.name) + ' ' + std::to_string(format.version) + '\n';
    text += body;
    return text + checksumLine(text) + '\n';
}

tl::expected<std::string, std::string> unseal(FileFormat format, std::string_view text) {
    if (text.starts_with(kByteOrderMark))
        text.remove_prefix(kByteOrderMark.size());
    std::string clean(text);
    std::erase(clean, '\r');
    clean.erase(clean.find_last_not_of(kSpace) + 1);
    if (clean.empty())
        return tl::make_unexpected("the file is empty");

    WordReader header(clean);
    header.expect(format.name);
    const std::uint64_t version = header.count(UINT32_MAX);
    if (!header.good())
        return tl::make_unexpected("not an " + std::string(format.name) + " file");
    if (version != static_cast<std::uint64_t>(format.version))
        return tl::make_unexpected("format version " + std::to_string(version) + ", but this AIRA reads version " +
                                   std::to_string(format.version));

    const std::size_t bodyBegin = clean.find('\n') + 1;
    const std::size_t bodyEnd = clean.rfind('\n') + 1;
    const std::string_view whole = clean;
    if (whole.substr(bodyEnd) != checksumLine(whole.substr(0, bodyEnd)))
        return tl::make_unexpected("wrong checksum: the file is cut short or damaged");
    return clean.substr(bodyBegin, bodyEnd - bodyBegin);
}

tl::expected<std::string, std::string> readWholeFile(const std::string& path, std::size_t limit) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)); // A FIFO must not hang us.
    struct stat status{};
    if (file.get() < 0 || fstat(file.get(), &status) != 0)
        return systemError("cannot open it");
    if (!S_ISREG(status.st_mode))
        return tl::make_unexpected("not a regular file");
    if (static_cast<std::size_t>(status.st_size) > limit)
        return tl::make_unexpected("larger than the limit of " + std::to_string(limit >> 20) + " MiB");

    std::string text(static_cast<std::size_t>(status.st_size), '\0');
    std::size_t done = 0;
    while (done < text.size()) {
        const ssize_t got = read(file.get(), &text[done], text.size() - done);
        if (got < 0 && errno != EINTR)
            return systemError("cannot read it");
        if (got == 0)
            text.resize(done);
        done += static_cast<std::size_t>(std::max<ssize_t>(got, 0));
    }
    return text;
}

tl::expected<void, std::string> writeAtomically(const std::string& path, std::string_view contents) {
    struct stat status{};
    if (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode))
        return tl::make_unexpected("not a regular file"); // Renaming would replace a device such as /dev/null.

    const std::string temporary = path + '.' + std::to_string(gettid()) + ".tmp";
    unlink(temporary.c_str()); // Left by a killed writer that had this id.
    const Descriptor file(open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (file.get() < 0)
        return systemError("cannot write it");
    if (!writeAll(file.get(), contents) || rename(temporary.c_str(), path.c_str()) != 0) {
        auto error = systemError("cannot write it");
        unlink(temporary.c_str());
        return error;
    }
    return {};
}

bool WordReader::atEnd() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(kSpace), rest_.size()));
    return rest_.empty() || !good_;
}

std::string_view WordReader::word() {
    good_ = !atEnd();
    const std::string_view word = good_ ? rest_.substr(0, rest_.find_first_of(kSpace)) : "";
    rest_.remove_prefix(word.size());
    return word;
}

void WordReader::expect(std::string_view keyword) {
    good_ = word() == keyword;
}

bool WordReader::accept(std::string_view keyword) {
    WordReader ahead = *this;
    ahead.expect(keyword);
    if (ahead.good_)
        *this = ahead;
    return ahead.good_;
}

double WordReader::number() {
    double value = 0;
    good_ = parseWhole(word(), value) && std::isfinite(value);
    return good_ ? value : 0;
}

std::uint64_t WordReader::count(std::uint64_t most) {
    std::uint64_t value = 0;
    good_ = parseWhole(word(), value) && value <= most;
    return good_ ? value : 0;
}

std::string formatNumber(double value) {
    std::array<char, 32> digits{};
    return {digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr};
}

} // namespace aira
