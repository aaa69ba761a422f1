#include "kernel/host_answers.hpp"

#include "kernel/source_text.hpp"

#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/MacroArgs.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

namespace aira {
namespace {

using namespace clang;

/// Both expand to kAnswer, which is given its value just before.
constexpr const char* kAsk = "__aira_ask";
constexpr const char* kLine = "__LINE__";
constexpr const char* kAnswer = "__aira_answer";

/// The questions that `text` seems to ask of `test`, directly or through a macro such as FMT_HAS_BUILTIN. A header for
/// portability may hold dozens, and each run of the host compiler takes some milliseconds.
std::vector<std::string> likelyQuestions(StringRef text, StringRef test) {
    const std::string opening = test.drop_front(2).str() + "(";
    std::vector<std::string> questions;
    for (size_t at = 0; (at = text.find_insensitive(opening, at)) != StringRef::npos;) {
        const StringRef rest = text.substr(at += opening.size());
        const StringRef name = leadingName(rest);
        if (!name.empty() && rest.substr(name.size()).starts_with(")"))
            questions.push_back((test + "(" + name + ")").str());
    }
    return questions;
}

class Answerer : public PPCallbacks {
public:
    Answerer(Preprocessor& preprocessor, const HostCompiler& host)
        : preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()), host_(host) {}

    void MacroExpands(const Token& name, const MacroDefinition& macro, SourceRange /*range*/,
                      const MacroArgs* arguments) override {
        const IdentifierInfo* identifier = name.getIdentifierInfo();
        if (identifier->getName() == kLine && !macro.getMacroInfo()->isBuiltinMacro())
            give(std::to_string(sources_.getPresumedLineNumber(name.getLocation())));
        else if (identifier->getName() == kAsk)
            answer(arguments, sources_.getExpansionLoc(name.getLocation()));
    }

    /// Each compiler has a folder of headers that the other does not search.
    void HasInclude(SourceLocation location, StringRef name, bool /*angled*/, OptionalFileEntryRef file,
                    SrcMgr::CharacteristicKind /*kind*/) override {
        const std::string& own = preprocessor_.getHeaderSearchInfo().getHeaderSearchOpts().ResourceDir;
        if (sources_.isInSystemHeader(location) || (file && !file->getName().starts_with(own)))
            return;
        const auto isIn = [&](const llvm::Twine& folder) { return llvm::sys::fs::exists(folder + "/" + name); };
        // Some of Clang's headers, such as <inttypes.h>, only wrap the system's.
        const bool hostHasIt = isIn(llvm::sys::path::parent_path(host_.ompHeader)) || (file && isIn("/usr/include"));
        if (hostHasIt != file.has_value())
            refuse(location, "only one of Clang and the host compiler has the header <" + name.str() + ">");
    }

private:
    void answer(const MacroArgs* arguments, SourceLocation location) {
        give("0");
        if (arguments == nullptr)
            return refuse(location, "a feature test stands among the arguments of a macro");
        const std::string test = StringRef(preprocessor_.getSpelling(*arguments->getUnexpArgument(0))).trim('"').str();
        std::string question = test + "(";
        for (const Token* token = arguments->getUnexpArgument(1); token->isNot(tok::eof); ++token)
            question += preprocessor_.getSpelling(*token);
        question += ")";

        const auto known = [&] { return host_.answers->contains(question); };
        if (!known()) {
            std::vector<std::string> questions =
                likelyQuestions(sources_.getBufferData(sources_.getFileID(location)), test);
            questions.push_back(question);
            llvm::consumeError(host_.ask(questions)); // A guess may be at fault.
        }
        if (llvm::Error error = known() ? llvm::Error::success() : host_.ask(question))
            return refuse(location, llvm::toString(std::move(error)));
        give(host_.answers->at(question));
    }

    void give(const std::string& number) {
        Token token;
        token.startToken();
        token.setKind(tok::numeric_constant);
        preprocessor_.CreateString(number, token);
        MacroInfo* macro = preprocessor_.AllocateMacroInfo(token.getLocation());
        macro->setTokens(token, preprocessor_.getPreprocessorAllocator());
        macro->setDefinitionEndLoc(token.getLocation());
        preprocessor_.appendDefMacroDirective(preprocessor_.getIdentifierInfo(kAnswer), macro);
    }

    void refuse(SourceLocation location, const std::string& problem) {
        DiagnosticsEngine& diagnostics = preprocessor_.getDiagnostics();
        diagnostics.Report(location, diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "%0")) << problem;
    }

    Preprocessor& preprocessor_;
    const SourceManager& sources_;
    const HostCompiler& host_;
};

} // namespace

std::map<std::string, std::string> answerForHost(Preprocessor& preprocessor, const HostCompiler& host) {
    preprocessor.addPPCallbacks(std::make_unique<Answerer>(preprocessor, host));
    std::map<std::string, std::string> macros{{kAsk + std::string("(test, ...)"), kAnswer}};
    for (const std::string& test : host.featureTests)
        macros[test + "(...)"] = llvm::formatv("{0}(\"{1}\", __VA_ARGS__)", kAsk, test);
    // In a macro whose arguments go on over several lines, GCC gives the first line and Clang the last.
    if (!host.isClang())
        macros[kLine] = kAnswer;
    return macros;
}

} // namespace aira
