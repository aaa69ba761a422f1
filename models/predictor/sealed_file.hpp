#pragma once

#include <tl/expected.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

/// Models and learned timings are text between a line that names their format and a line that holds a checksum:
///
///     aira-model 1
///     ...
///     checksum 9f2c41d07be35a68
///
/// The checksum ignores a byte-order mark and carriage returns, so a checkout with Windows line ends still loads.
namespace aira {

struct FileFormat {
    std::string_view name;
    int version;
};

/// FNV-1a. It catches damage, not forgery.
std::uint64_t hashText(std::string_view text) noexcept;

/// Puts the format line before `body`, which must end in a newline, and the checksum after it.
std::string seal(FileFormat format, std::string_view body);

/// The body of a sealed text. The error completes the sentence "FILE: ...".
tl::expected<std::string, std::string> unseal(FileFormat format, std::string_view text);

/// Reads a regular file of at most `limit` bytes. The error completes the sentence "FILE: ...".
tl::expected<std::string, std::string> readWholeFile(const std::string& path, std::size_t limit);

/// Replaces a file so that readers, other writers and a kill at any moment see either the old one or the new one.
tl::expected<void, std::string> writeAtomically(const std::string& path, std::string_view contents);

/// Reads a body word by word, whatever the locale. After the first mistake everything reads as zero or empty.
class WordReader {
public:
    static constexpr const char* kFault = "a number is missing, misplaced or not finite"; ///< If it is not good().

    explicit WordReader(std::string_view text) : rest_(text) {}

    std::string_view word();
    void expect(std::string_view keyword);
    bool accept(std::string_view keyword); ///< Reads it only if it comes next.
    double number();                       ///< Always finite.
    std::uint64_t count(std::uint64_t most);

    [[nodiscard]] bool atEnd();
    [[nodiscard]] bool good() const { return good_; }

private:
    std::string_view rest_;
    bool good_ = true;
};

/// The shortest text that reads back as exactly `value`, whatever the locale.
std::string formatNumber(double value);

} // namespace aira
