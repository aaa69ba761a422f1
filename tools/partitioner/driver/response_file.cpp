#include "response_file.hpp"

#include "files.hpp"

#include <optional>

namespace aira::driver {
namespace {

constexpr int kMostResponseFiles = 2000; // GCC's own limit
constexpr std::string_view kWhiteSpace = " \t\n\v\f\r";

bool isWhiteSpace(char c) {
    return kWhiteSpace.find(c) != std::string_view::npos;
}

void expand(const Words& words, int& filesLeft, Words& expanded) {
    for (const std::string& word : words) {
        const auto text = word.starts_with('@') && filesLeft > 0 ? readFile(word.substr(1)) : std::nullopt;
        if (text)
            expand(splitResponseFile(*text), --filesLeft, expanded);
        else
            expanded.push_back(word);
    }
}

} // namespace

Words splitResponseFile(std::string_view text) {
    Words words;
    bool inWord = false;
    char quote = 0;
    for (size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (!quote && isWhiteSpace(c)) {
            inWord = false;
            continue;
        }
        if (!inWord)
            words.emplace_back();
        inWord = true;
        if (c == '\\') {
            if (++i < text.size())
                words.back() += text[i];
        } else if (quote && c == quote) {
            quote = 0;
        } else if (!quote && (c == '"' || c == '\'')) {
            quote = c;
        } else {
            words.back() += c;
        }
    }
    return words;
}

std::string joinResponseFile(const Words& words) {
    std::string text;
    for (const std::string& word : words) {
        text += '"';
        for (const char c : word) {
            if (c == '"' || c == '\\')
                text += '\\';
            text += c;
        }
        text += "\"\n";
    }
    return text;
}

Words expandResponseFiles(const Words& words) {
    Words expanded;
    int filesLeft = kMostResponseFiles;
    expand(words, filesLeft, expanded);
    return filesLeft > 0 ? expanded : words;
}

} // namespace aira::driver
