#pragma once

#include "plan/site.hpp"

namespace aira {

/// Changes to a text, made all at once. Where several fall on one offset, what closes comes before what opens, and
/// what was added later is nested inside what was added earlier.
class TextEdits {
public:
    void open(unsigned offset, std::string text) { replace({offset, offset}, std::move(text)); }
    void close(unsigned offset, std::string text);
    void replace(TextSpan span, std::string text);

    /// Blanks `span`, keeping its line ends.
    void erase(std::string_view original, TextSpan span);

    [[nodiscard]] std::string apply(std::string_view original) const;

private:
    struct Edit {
        TextSpan span;
        int order;
        std::string text;
    };
    std::vector<Edit> edits_;
};

} // namespace aira
