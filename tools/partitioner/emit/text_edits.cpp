#include "emit/text_edits.hpp"

#include <algorithm>

namespace aira {

void TextEdits::close(unsigned offset, std::string text) {
    edits_.push_back({{offset, offset}, -1 - static_cast<int>(edits_.size()), std::move(text)});
}

void TextEdits::replace(TextSpan span, std::string text) {
    edits_.push_back({span, static_cast<int>(edits_.size()), std::move(text)});
}

void TextEdits::erase(std::string_view original, TextSpan span) {
    std::string blank(original.substr(span.begin, span.end - span.begin));
    std::ranges::replace_if(blank, [](char character) { return character != '\n'; }, ' ');
    replace(span, std::move(blank));
}

std::string TextEdits::apply(std::string_view original) const {
    std::vector<Edit> edits = edits_;
    std::ranges::sort(edits, {}, [](const Edit& edit) { return std::pair(edit.span.begin, edit.order); });
    std::string result;
    unsigned done = 0;
    for (const Edit& edit : edits) {
        if (edit.span.begin > done)
            result += original.substr(done, edit.span.begin - done);
        result += edit.text;
        done = std::max(done, edit.span.end);
    }
    return result.append(original.substr(done));
}

} // namespace aira
