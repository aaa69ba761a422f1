#include "kernel/vla_casts.hpp"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>

namespace aira {
namespace {

using Words = llvm::ArrayRef<llvm::StringRef>;

std::vector<llvm::StringRef> rawTokens(const std::string& text) {
    clang::LangOptions language;
    language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = true;
    language.LineComment = language.RawStringLiterals = true;
    clang::Lexer lexer({}, language, text.data(), text.data(), text.data() + text.size());
    std::vector<llvm::StringRef> words;
    for (clang::Token token; lexer.LexFromRawLexer(token), token.isNot(clang::tok::eof);)
        words.emplace_back(lexer.getBufferLocation() - token.getLength(), token.getLength());
    return words;
}

bool takeFront(Words& words, Words expected) {
    const bool found = words.take_front(expected.size()) == expected;
    words = words.drop_front(found ? expected.size() : 0);
    return found;
}

bool takeBack(Words& words, Words expected) {
    const bool found = words.take_back(expected.size()) == expected;
    words = words.drop_back(found ? expected.size() : 0);
    return found;
}

bool isWord(llvm::StringRef token) {
    return llvm::isAlnum(token.front()) || token.front() == '_';
}

/// Nothing that could have an effect, since the lengths will be worked out only once.
bool isPartOfLengths(llvm::StringRef token) {
    return isWord(token) || llvm::is_contained({"[", "]", "+", "-", "*", "/", ".", "->"}, token);
}

struct Cast {
    llvm::StringRef type;
    llvm::StringRef variable;
};

/// From the tokens on either side of an `=`.
std::optional<Cast> castAt(Words before, Words after) {
    if (!takeFront(after, {"("}) && !takeFront(after, {"reinterpret_cast", "<"}) &&
        !takeFront(after, {"static_cast", "<"}))
        return std::nullopt;
    const Words element = after.take_while([](llvm::StringRef token) { return isWord(token) || token == "::"; });
    after = after.drop_front(element.size());
    if (element.empty() || !takeFront(after, {"(", "*", ")"}))
        return std::nullopt;
    const Words lengths = after.take_while(isPartOfLengths);
    after = after.drop_front(lengths.size());
    if (lengths.empty() || (!takeFront(after, {")"}) && !takeFront(after, {">"})) || !takeBack(before, lengths) ||
        !takeBack(before, {")"}) || before.empty())
        return std::nullopt;
    const llvm::StringRef variable = before.back();
    before = before.drop_back();
    while (!before.empty() && llvm::is_contained({"const", "__restrict", "__restrict__"}, before.back()))
        before = before.drop_back();
    if (!isWord(variable) || !takeBack(before, {"(", "*"}) || !takeBack(before, element))
        return std::nullopt;
    return Cast{{element.front().begin(), static_cast<size_t>(lengths.back().end() - element.front().begin())},
                variable};
}

} // namespace

std::string nameVlaCasts(const std::string& text) {
    const std::vector<llvm::StringRef> tokens = rawTokens(text);
    std::string result;
    const char* copied = text.data();
    for (size_t at = 0; at < tokens.size(); ++at) {
        const auto cast =
            tokens[at] == "=" ? castAt(Words(tokens).take_front(at), Words(tokens).drop_front(at + 1)) : std::nullopt;
        if (!cast || cast->type.contains('\n'))
            continue;
        std::string name = "__decltype(" + cast->variable.str() + ")";
        name.resize(std::max(name.size(), cast->type.size()), ' ');
        result.append(copied, cast->type.begin()).append(name);
        copied = cast->type.end();
    }
    return result.append(copied, text.data() + text.size());
}

} // namespace aira
