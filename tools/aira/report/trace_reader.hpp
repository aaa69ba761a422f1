/// Reads the file that AIRA_TRACE names, a line at a time. docs/reference.md describes it.
#pragma once

#include <tl/expected.hpp>

#include <cstdint>
#include <functional>
#include <istream>
#include <optional>
#include <string>
#include <string_view>

namespace aira::report {

inline constexpr std::size_t kLongestTraceLine = std::size_t{1} << 20;

/// Its texts are valid UTF-8, and last only until the next event is read. Its numbers are finite and not negative.
struct Event {
    bool isLaunch = false; ///< Otherwise it is a copy.
    double start = 0;
    double seconds = 0;
    std::uint64_t pid = 0;
    std::string_view cause;

    std::string_view kernel;
    std::string_view device;
    std::string_view reason;
    std::uint64_t threads = 0;
    double transferSeconds = 0;

    std::string_view to;
    std::uint64_t bytes = 0;
    std::string_view module; ///< With `offset`, the code whose access brought data home.
    std::optional<std::uint64_t> offset;
};

/// What was left out of a trace.
struct Damage {
    std::uint64_t lines = 0;
    std::uint64_t firstLine = 0;
    bool cutShort = false; ///< Its last line is unfinished, and is not counted among the others.

    /// A sentence for the user; empty if there is no damage.
    [[nodiscard]] std::string describe() const;
};

/// Passes over damaged lines, and over events and fields that it does not know. It refuses what is no trace at all,
/// a later version, and an overlong line. The error completes the sentence "FILE: ...".
tl::expected<Damage, std::string> readTrace(std::istream& trace, const std::function<void(const Event&)>& onEvent);

} // namespace aira::report
