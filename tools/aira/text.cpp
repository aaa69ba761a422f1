#include "text.hpp"

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <new>

namespace aira::cli {
namespace {

std::string threeDigits(double value, const char* unit) {
    return formatted("%.*f %s", value < 9.995 ? 2 : value < 99.95 ? 1 : 0, value, unit);
}

} // namespace

std::string formatted(const char* format, ...) {
    char* buffer = nullptr;
    va_list arguments;
    va_start(arguments, format);
    const int size = vasprintf(&buffer, format, arguments);
    va_end(arguments);
    if (size < 0)
        throw std::bad_alloc();
    std::string text(buffer, size);
    std::free(buffer);
    return text;
}

std::string formatSeconds(double seconds) {
    if (seconds == 0)
        return "0";
    if (seconds >= 0.9995)
        return threeDigits(seconds, "s");
    return seconds >= 0.9995e-3 ? threeDigits(seconds * 1e3, "ms") : threeDigits(seconds * 1e6, "µs");
}

std::string formatBytes(double bytes) {
    constexpr std::array kUnits{"B", "KiB", "MiB", "GiB", "TiB"};
    std::size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < kUnits.size(); ++unit)
        bytes /= 1024;
    return unit == 0 ? formatted("%.0f B", bytes) : threeDigits(bytes, kUnits[unit]);
}

std::string formatCount(std::uint64_t count) {
    std::string digits = std::to_string(count);
    for (std::size_t at = digits.size(); at > 3; at -= 3)
        digits.insert(at - 3, 1, ',');
    return digits;
}

std::string counted(std::uint64_t count, const char* one, const char* several) {
    return formatCount(count) + ' ' + (count == 1 ? one : several);
}

std::string printable(std::string text) {
    std::ranges::replace_if(text, [](char character) { return character < ' ' || character > '~'; }, '?');
    return text;
}

} // namespace aira::cli
