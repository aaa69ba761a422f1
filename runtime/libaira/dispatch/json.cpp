#include "dispatch/json.hpp"

namespace aira {
namespace {

/// The length of the well-formed UTF-8 sequence of two or more bytes that starts `text`, or 0. See RFC 3629.
std::size_t sequenceLength(std::string_view text) {
    const auto byte = [&](std::size_t i) { return i < text.size() ? static_cast<unsigned char>(text[i]) : 0U; };
    const unsigned lead = byte(0);
    if (lead < 0xc2 || lead > 0xf4)
        return 0;
    const std::size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    const unsigned low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    const unsigned high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    if (byte(1) < low || byte(1) > high)
        return 0;
    for (std::size_t i = 2; i < length; ++i) {
        if ((byte(i) & 0xc0) != 0x80)
            return 0;
    }
    return length;
}

} // namespace

void appendJsonString(std::string& out, std::string_view text) {
    constexpr std::string_view kHex = "0123456789abcdef";
    out += '"';
    while (!text.empty()) {
        const auto c = static_cast<unsigned char>(text.front());
        const std::size_t length = sequenceLength(text);
        if (length > 0)
            out += text.substr(0, length);
        else if (c == '"' || c == '\\')
            out += {'\\', text.front()};
        else if (c < ' ' || c > '~')
            out += {'\\', 'u', '0', '0', kHex[c / 16], kHex[c % 16]};
        else
            out += text.front();
        text.remove_prefix(length > 0 ? length : 1);
    }
    out += '"';
}

} // namespace aira
