/// A GPU's UUID to and from the form that nvidia-smi prints: "GPU-01234567-89ab-cdef-0123-456789abcdef".
#pragma once

#include "protocol/types.hpp"

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace aira::protocol {

inline constexpr std::string_view kUuidPrefix = "GPU-";

inline std::string formatUuid(const GpuUuid& uuid) {
    constexpr std::string_view kDigits = "0123456789abcdef";
    std::string text(kUuidPrefix);
    for (std::size_t i = 0; i < uuid.size(); ++i) {
        if (i == 4 || i == 6 || i == 8 || i == 10)
            text += '-';
        text += {kDigits[uuid[i] / 16], kDigits[uuid[i] % 16]};
    }
    return text;
}

inline std::optional<GpuUuid> parseUuid(std::string_view text) {
    if (!text.starts_with(kUuidPrefix))
        return std::nullopt;
    std::string digits(text.substr(kUuidPrefix.size()));
    std::erase(digits, '-');
    GpuUuid uuid;
    if (digits.size() != 2 * uuid.size())
        return std::nullopt;
    const char* next = digits.data();
    for (std::uint8_t& byte : uuid) {
        if (std::from_chars(next, next + 2, byte, 16).ptr != next + 2)
            return std::nullopt;
        next += 2;
    }
    return uuid;
}

} // namespace aira::protocol
