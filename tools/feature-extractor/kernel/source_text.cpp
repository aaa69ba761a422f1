#include "kernel/source_text.hpp"

#include "kernel/syntax_index.hpp"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>

namespace aira {

using namespace clang;

SourceText::SourceText(const ParsedSource& parsed) : parsed_(parsed), sources_(parsed.context->getSourceManager()) {
    for (size_t index = 0; index < parsed.tokens.size(); ++index)
        tokenAt_[parsed.tokens[index].getLocation()] = index;
}

void SourceText::fail(SourceRange range) {
    ++failures_;
    for (const SourceLocation location : {range.getBegin(), range.getEnd()}) {
        if (location.isMacroID())
            macros_.push_back(location);
        needsHeaders_ |= !sources_.isWrittenInMainFile(sources_.getExpansionLoc(location));
    }
}

SourceText::Span SourceText::offsets(CharSourceRange characters, SourceRange requested) {
    if (characters.isInvalid() || !sources_.isWrittenInMainFile(characters.getBegin())) {
        fail(requested);
        return {};
    }
    return {sources_.getFileOffset(characters.getBegin()), sources_.getFileOffset(characters.getEnd())};
}

SourceText::Span SourceText::span(SourceRange tokens) {
    // Only whole expansions will do: text inside a macro's argument may be used twice, or turned into a string.
    const LangOptions& language = parsed_.context->getLangOpts();
    SourceLocation begin = tokens.getBegin();
    SourceLocation end = tokens.getEnd();
    const bool whole = (begin.isFileID() || Lexer::isAtStartOfMacroExpansion(begin, sources_, language, &begin)) &&
                       (end.isFileID() || Lexer::isAtEndOfMacroExpansion(end, sources_, language, &end));
    return offsets(whole ? Lexer::makeFileCharRange(CharSourceRange::getTokenRange(begin, end), sources_, language)
                         : CharSourceRange(),
                   tokens);
}

std::string SourceText::spell(SourceRange tokens) {
    const Span found = span(tokens);
    failures_ += counts(found) ? 1 : 0;
    return sources_.getBufferData(sources_.getMainFileID()).slice(found.begin, found.end).str();
}

SourceText::Span SourceText::pragma(SourceRange characters) {
    const bool plain = characters.getBegin().isFileID() && characters.getEnd().isFileID();
    return offsets(plain ? CharSourceRange::getCharRange(characters) : CharSourceRange(), characters);
}

bool SourceText::counts(Span span) const {
    return llvm::any_of(parsed_.counters, [&](SourceLocation location) {
        const auto [file, offset] = sources_.getDecomposedLoc(location);
        return file == sources_.getMainFileID() && span.begin <= offset && offset < span.end;
    });
}

unsigned SourceText::endOf(const Stmt* statement) {
    while (isa<IfStmt, ForStmt, WhileStmt, CXXForRangeStmt, SwitchStmt, SwitchCase, LabelStmt, AttributedStmt,
               OMPExecutableDirective>(statement) &&
           !writtenChildren(statement).empty())
        statement = writtenChildren(statement).back();
    SourceLocation last = statement->getEndLoc();
    if (!isa<CompoundStmt, NullStmt, DeclStmt, CXXTryStmt>(statement)) {
        const auto token = tokenAt_.find(last);
        if (token == tokenAt_.end() || parsed_.tokens[token->second + 1].isNot(tok::semi)) {
            fail(last);
            return 0;
        }
        last = parsed_.tokens[token->second + 1].getLocation();
    }
    SourceLocation inFile = last;
    if (last.isMacroID() && !Lexer::isAtEndOfMacroExpansion(last, sources_, parsed_.context->getLangOpts(), &inFile)) {
        fail(last);
        return 0;
    }
    return span(inFile).end;
}

std::string SourceText::resumeAt(unsigned offset) const {
    const SourceLocation location = sources_.getComposedLoc(sources_.getMainFileID(), offset);
    return lineDirective(sources_, location) + std::string(sources_.getPresumedColumnNumber(location) - 1, ' ');
}

llvm::StringRef leadingName(llvm::StringRef text) {
    return text.take_while([](char character) { return llvm::isAlnum(character) || character == '_'; });
}

std::string quoteForC(llvm::StringRef text) {
    std::string quoted;
    llvm::raw_string_ostream out(quoted);
    out << '"';
    for (const unsigned char character : text) {
        if (character == '"' || character == '\\' || character == '?') // '?' could start a trigraph
            out << '\\' << character;
        else if (llvm::isPrint(static_cast<char>(character)))
            out << character;
        else
            out << '\\' << llvm::hexdigit(character >> 6) << llvm::hexdigit((character >> 3) & 7)
                << llvm::hexdigit(character & 7);
    }
    out << '"';
    return quoted;
}

std::string lineDirective(const SourceManager& sources, SourceLocation location) {
    const PresumedLoc place = sources.getPresumedLoc(location);
    return "\n#line " + std::to_string(place.getLine()) + " " + quoteForC(place.getFilename()) + "\n";
}

std::string pragmaError(const SourceManager& sources, SourceLocation location, const std::string& problem) {
    const PresumedLoc place = sources.getPresumedLoc(sources.getExpansionLoc(location));
    return std::string(place.getFilename()) + ":" + std::to_string(place.getLine()) + ":" +
           std::to_string(place.getColumn()) + ": error: #pragma aira: " + problem + "\n";
}

} // namespace aira
