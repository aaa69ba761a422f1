#include "report/html.hpp"

#include <algorithm>

namespace aira::report {

std::string escapeHtml(std::string_view text) {
    constexpr std::size_t kLongest = 600;
    std::size_t kept = std::min(text.size(), kLongest);
    while (kept > 0 && kept < text.size() && (text[kept] & 0xC0) == 0x80) // within a UTF-8 sequence
        --kept;

    std::string html;
    for (const char character : text.substr(0, kept)) {
        if (std::string_view("<>&\"'").find(character) != std::string_view::npos)
            html += "&#" + std::to_string(character) + ';';
        else if (static_cast<unsigned char>(character) < ' ')
            html += "\uFFFD";
        else
            html += character;
    }
    return kept < text.size() ? html + "…" : html;
}

std::string colourClass(std::size_t rank) {
    return rank < kColouredKernels ? "k" + std::to_string(rank) : "other";
}

} // namespace aira::report
