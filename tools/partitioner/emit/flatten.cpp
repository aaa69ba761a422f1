#include "emit/flatten.hpp"

#include "emit/text_edits.hpp"
#include "kernel/source_text.hpp"

#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <set>

namespace aira {

using namespace clang;

namespace {

TextSpan spanOf(const ParsedSource& parsed, CharSourceRange range) {
    const SourceManager& sources = parsed.context->getSourceManager();
    range = Lexer::getAsCharRange(range, sources, parsed.context->getLangOpts());
    return {sources.getFileOffset(range.getBegin()), sources.getFileOffset(range.getEnd())};
}

std::string withHeaders(const ParsedSource& parsed, FileID file) {
    const SourceManager& sources = parsed.context->getSourceManager();
    const llvm::StringRef text = sources.getBufferData(file);
    TextEdits edits;
    if (text.starts_with("\xEF\xBB\xBF"))
        edits.replace({0, 3}, "");
    static const llvm::Regex once("^[ \t]*#[ \t]*pragma[ \t]+once", llvm::Regex::Newline);
    if (llvm::SmallVector<llvm::StringRef> match;
        once.match(text.drop_front(text.starts_with("\xEF\xBB\xBF") ? 3 : 0), &match)) {
        const auto begin = static_cast<unsigned>(match.front().data() - text.data());
        edits.erase(text, {begin, begin + static_cast<unsigned>(match.front().size())});
    }
    for (const Inclusion& inclusion : parsed.inclusions) {
        if (sources.getFileID(inclusion.directive.getBegin()) != file)
            continue;
        const TextSpan span = spanOf(parsed, inclusion.directive);
        if (inclusion.file.isInvalid())
            edits.erase(text, span);
        else
            edits.replace(span, lineDirective(sources, sources.getLocForStartOfFile(inclusion.file)) +
                                    withHeaders(parsed, inclusion.file) + "\n" +
                                    lineDirective(sources, inclusion.directive.getEnd()));
    }
    return edits.apply(text);
}

bool wouldExpandAgain(Preprocessor& preprocessor, const Token& token) {
    const IdentifierInfo* name = token.isAnnotation() ? nullptr : token.getIdentifierInfo();
    const MacroInfo* macro = name != nullptr && token.isExpandDisabled() ? preprocessor.getMacroInfo(name) : nullptr;
    return macro != nullptr &&
           (macro->getNumTokens() != 1 || macro->getReplacementToken(0).getIdentifierInfo() != name);
}

std::optional<std::string> expansion(const ParsedSource& parsed, CharSourceRange range) {
    const SourceManager& sources = parsed.context->getSourceManager();
    const std::string line = lineDirective(sources, range.getBegin());
    std::string text;
    bool inPragma = false;
    const auto isInside = [&](SourceLocation location) {
        const SourceLocation place = sources.getExpansionLoc(location);
        return !(place < range.getBegin() || range.getEnd() < place);
    };
    auto pragma = parsed.allPragmas.begin();
    for (const auto& [index, token] : llvm::enumerate(parsed.tokens)) {
        // Of OpenMP's pragmas there are tokens, with their macros expanded; of the others, only the text.
        for (; pragma != parsed.allPragmas.end() && pragma->nextToken == index; ++pragma)
            if (isInside(pragma->location) && llvm::getToken(pragma->text).first != "omp")
                text += line + "#pragma " + pragma->text + line;
        if (!isInside(token.getLocation()))
            continue;
        if (wouldExpandAgain(*parsed.preprocessor, token))
            return std::nullopt;
        if (token.is(tok::annot_pragma_openmp)) {
            text += line + "#pragma omp ";
            inPragma = true;
        } else if (token.is(tok::annot_pragma_openmp_end) && std::exchange(inPragma, false)) {
            text += line;
        } else if (!token.isAnnotation()) {
            text += parsed.preprocessor->getSpelling(token) + " ";
        }
    }
    if (sources.getExpansionLineNumber(range.getBegin()) != sources.getExpansionLineNumber(range.getEnd()))
        text += lineDirective(sources, range.getEnd());
    return text;
}

} // namespace

std::string spellTokens(const ParsedSource& parsed) {
    static const llvm::Regex clock("^\"[0-9]{2}:[0-9]{2}:[0-9]{2}\"$"); // __TIME__ moves on between two readings.
    std::string text;
    for (const Token& token : parsed.tokens) {
        const std::string word = token.isAnnotation() ? token.getName() : parsed.preprocessor->getSpelling(token);
        if (token.isNot(tok::string_literal) || !clock.match(word))
            text += word + " ";
    }
    return text;
}

std::string inlineHeaders(const ParsedSource& parsed) {
    return withHeaders(parsed, parsed.context->getSourceManager().getMainFileID());
}

std::string expandMacros(const ParsedSource& parsed, llvm::ArrayRef<SourceLocation> locations) {
    const SourceManager& sources = parsed.context->getSourceManager();
    TextEdits edits;
    std::set<SourceLocation> done;
    for (const SourceLocation location : locations) {
        const CharSourceRange range = sources.getExpansionRange(location);
        if (!sources.isWrittenInMainFile(range.getBegin()) || !done.insert(range.getBegin()).second)
            continue;
        if (auto text = expansion(parsed, range))
            edits.replace(spanOf(parsed, range), std::move(*text));
    }
    return edits.apply(sources.getBufferData(sources.getMainFileID()));
}

} // namespace aira
