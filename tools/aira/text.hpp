/// Figures and names, as people read them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace aira::cli {

[[gnu::format(printf, 1, 2)]] std::string formatted(const char* format, ...);

/// "1.25 s", "310 µs"
std::string formatSeconds(double seconds);
/// "512 B", "1.5 GiB"
std::string formatBytes(double bytes);
/// "1,000,000"
std::string formatCount(std::uint64_t count);
/// "1 launch", "2 launches"
std::string counted(std::uint64_t count, const char* one, const char* several);

/// Only printable ASCII. Another user chooses a command's name, and must not get to send codes to this terminal.
std::string printable(std::string text);

} // namespace aira::cli
