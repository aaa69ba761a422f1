#include "kernel/parser.hpp"

#include "kernel/host_macros.hpp"
#include "kernel/process.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>

#include <cstring>

namespace aira {
namespace {

/// A folder that exists only inside Clang, and holds the host compiler's omp.h and quadmath.h.
constexpr llvm::StringLiteral kHostIncludes = "/aira-host-includes";

class Recorder : public clang::PPCallbacks {
public:
    Recorder(const clang::SourceManager& sources, ParsedSource& parsed) : sources_(sources), parsed_(parsed) {}

    void InclusionDirective(clang::SourceLocation hash, const clang::Token& /*keyword*/, llvm::StringRef /*name*/,
                            bool /*angled*/, clang::CharSourceRange name, clang::OptionalFileEntryRef /*file*/,
                            llvm::StringRef /*searchPath*/, llvm::StringRef /*relativePath*/,
                            const clang::Module* /*module*/, bool /*imported*/,
                            clang::SrcMgr::CharacteristicKind kind) override {
        pending_ = !clang::SrcMgr::isSystem(kind);
        if (!pending_)
            return;
        clang::CharSourceRange directive =
            name.getEnd().isMacroID() ? sources_.getExpansionRange(name.getBegin()) : name;
        directive.setBegin(hash);
        parsed_.inclusions.push_back({directive, {}});
    }

    void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason, clang::SrcMgr::CharacteristicKind /*kind*/,
                          clang::FileID /*previous*/, clang::SourceLocation /*location*/) override {
        if (std::exchange(pending_, false) && reason == LexedFileChangeReason::EnterFile)
            parsed_.inclusions.back().file = file;
    }

    void PragmaDirective(clang::SourceLocation location, clang::PragmaIntroducerKind introducer) override {
        if (introducer == clang::PIK___pragma || sources_.isInSystemHeader(location))
            return;
        const char* rest = static_cast<clang::Lexer*>(parsed_.preprocessor->getCurrentLexer())->getBufferLocation();
        parsed_.allPragmas.push_back(
            {location, llvm::StringRef(rest, std::strcspn(rest, "\n")).trim().str(), parsed_.tokens.size()});
    }

    void MacroExpands(const clang::Token& name, const clang::MacroDefinition& /*macro*/, clang::SourceRange /*range*/,
                      const clang::MacroArgs* /*arguments*/) override {
        if (name.getIdentifierInfo()->isStr("__COUNTER__"))
            parsed_.counters.push_back(sources_.getExpansionLoc(name.getLocation()));
    }

private:
    const clang::SourceManager& sources_;
    ParsedSource& parsed_;
    bool pending_ = false;
};

class PragmaRecorder : public clang::PragmaHandler {
public:
    explicit PragmaRecorder(ParsedSource& parsed) : PragmaHandler("aira"), parsed_(parsed) {}

    void HandlePragma(clang::Preprocessor& preprocessor, clang::PragmaIntroducer introducer,
                      clang::Token& token) override {
        PragmaLine line{.begin = introducer.Loc, .end = {}, .words = {}, .nextToken = parsed_.tokens.size()};
        for (preprocessor.LexUnexpandedToken(token); token.isNot(clang::tok::eod);
             preprocessor.LexUnexpandedToken(token))
            line.words.push_back(preprocessor.getSpelling(token));
        line.end = token.getLocation();
        parsed_.pragmas.push_back(std::move(line));
    }

private:
    ParsedSource& parsed_;
};

class InspectingConsumer : public clang::ASTConsumer {
public:
    InspectingConsumer(ParsedSource& parsed, Parser::Inspector inspector) : parsed_(parsed), inspector_(inspector) {}

    void HandleTranslationUnit(clang::ASTContext& context) override {
        parsed_.context = &context;
        if (inspector_ && !context.getDiagnostics().hasErrorOccurred())
            inspector_(parsed_);
    }

    bool shouldSkipFunctionBody(clang::Decl* function) override {
        return function->getASTContext().getSourceManager().isInSystemHeader(function->getLocation());
    }

private:
    ParsedSource& parsed_;
    Parser::Inspector inspector_;
};

class Action : public clang::ASTFrontendAction {
public:
    Action(const HostCompiler& host, llvm::LLVMContext* context, Parser::Inspector inspector)
        : host_(host), context_(context), inspector_(inspector) {}

    std::unique_ptr<llvm::Module> takeModule() { return std::move(module_); }

private:
    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                          llvm::StringRef file) override {
        clang::Preprocessor& preprocessor = compiler.getPreprocessor();
        imitateHostMacros(preprocessor, host_);
        if (inspector_)
            record(preprocessor);
        auto inspecting = std::make_unique<InspectingConsumer>(parsed_, inspector_);
        if (context_ == nullptr)
            return inspecting;
        parsed_.generator = clang::CreateLLVMCodeGen(compiler.getDiagnostics(), file, &compiler.getVirtualFileSystem(),
                                                     compiler.getHeaderSearchOpts(), compiler.getPreprocessorOpts(),
                                                     compiler.getCodeGenOpts(), *context_);
        std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
        consumers.emplace_back(parsed_.generator);
        consumers.push_back(std::move(inspecting));
        return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
    }

    void record(clang::Preprocessor& preprocessor) {
        const clang::SourceManager& sources = preprocessor.getSourceManager();
        parsed_.preprocessor = &preprocessor;
        preprocessor.addPPCallbacks(std::make_unique<Recorder>(sources, parsed_));
        preprocessor.AddPragmaHandler(new PragmaRecorder(parsed_));
        preprocessor.setTokenWatcher([this, &sources](const clang::Token& token) {
            if (!sources.isInSystemHeader(token.getLocation()))
                parsed_.tokens.push_back(token);
        });
    }

    void EndSourceFileAction() override {
        if (parsed_.generator != nullptr)
            module_.reset(parsed_.generator->ReleaseModule());
    }

    const HostCompiler& host_;
    llvm::LLVMContext* context_;
    Parser::Inspector inspector_;
    ParsedSource parsed_;
    std::unique_ptr<llvm::Module> module_;
};

/// GCC's omp.h gives an argument to the `malloc` attribute, which Clang refuses.
std::string wrapOmpHeader(const std::string& text) {
    return "#define __malloc__(...) __malloc__\n" + text + "\n#undef __malloc__\n";
}

} // namespace

llvm::Expected<Parser> Parser::create(const std::string& path, const ClangFlags& flags, HostCompiler host, bool cxx) {
    std::vector<const char*> words{AIRA_CLANG, cxx ? "--driver-mode=g++" : "--driver-mode=gcc", "-fsyntax-only",
                                   "-isystem", kHostIncludes.data()};
    for (const std::string& argument : flags.arguments)
        words.push_back(argument.c_str());
    words.insert(words.end(), {"--", path.c_str()});

    std::string messages;
    llvm::raw_string_ostream stream(messages);
    const llvm::IntrusiveRefCntPtr options(new clang::DiagnosticOptions);
    clang::TextDiagnosticPrinter printer(stream, options.get());
    clang::CreateInvocationOptions creation;
    creation.Diags = clang::CompilerInstance::createDiagnostics(options.get(), &printer, false);

    Parser parser;
    parser.invocation_ = clang::createInvocation(words, creation);
    if (!parser.invocation_ || creation.Diags->hasErrorOccurred())
        return llvm::createStringError(llvm::StringRef(messages).rtrim());
    parser.path_ = path;
    parser.host_ = std::move(host);
    return parser;
}

bool Parser::isCxx() const {
    return invocation_->getLangOpts().CPlusPlus;
}

llvm::Error Parser::inspect(llvm::StringRef text, Inspector inspector) const {
    return run(text, nullptr, inspector).takeError();
}

llvm::Expected<std::unique_ptr<llvm::Module>> Parser::compile(llvm::StringRef text, llvm::LLVMContext& context,
                                                              Inspector inspector) const {
    return run(text, &context, inspector);
}

llvm::Expected<std::unique_ptr<llvm::Module>> Parser::run(llvm::StringRef text, llvm::LLVMContext* context,
                                                          Inspector inspector) const {
    auto ompHeader = readFile(host_.ompHeader);
    if (!ompHeader)
        return ompHeader.takeError();
    clang::CompilerInstance compiler;
    compiler.setInvocation(std::make_shared<clang::CompilerInvocation>(*invocation_));
    compiler.getFrontendOpts().SkipFunctionBodies = context == nullptr;
    compiler.getFrontendOpts().DisableFree = false;
    compiler.getCodeGenOpts().ClearASTBeforeBackend = false;
    clang::PreprocessorOptions& preprocessing = compiler.getPreprocessorOpts();
    preprocessing.addRemappedFile(path_, llvm::MemoryBuffer::getMemBufferCopy(text, path_).release());
    preprocessing.addRemappedFile(kHostIncludes.str() + "/omp.h",
                                  llvm::MemoryBuffer::getMemBufferCopy(wrapOmpHeader(*ompHeader)).release());
    if (auto quadmath = llvm::MemoryBuffer::getFile(llvm::sys::path::parent_path(host_.ompHeader) + "/quadmath.h"))
        preprocessing.addRemappedFile(kHostIncludes.str() + "/quadmath.h", quadmath->release());

    std::string messages;
    llvm::raw_string_ostream stream(messages);
    compiler.createDiagnostics(new clang::TextDiagnosticPrinter(stream, &compiler.getDiagnosticOpts()));
    compiler.setVerboseOutputStream(stream);
    Action action(host_, context, inspector);
    if (!compiler.ExecuteAction(action))
        return llvm::createStringError(llvm::StringRef(messages).rtrim());
    return action.takeModule();
}

} // namespace aira
