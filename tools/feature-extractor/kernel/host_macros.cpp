#include "kernel/host_macros.hpp"

#include "kernel/host_answers.hpp"
#include "kernel/source_text.hpp"

#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace aira {
namespace {

constexpr llvm::StringLiteral kHostPrefix = "__aira_host_";

/// Whether macros of Clang's own <limits.h>, <stdint.h>, <inttypes.h> or <stdatomic.h> may expand to it.
bool servesClangsHeaders(llvm::StringRef name) {
    return name.contains("_ATOMIC_") || name.contains("_FMT") || name.ends_with("_SUFFIX__") ||
           name.ends_with("WIDTH__");
}

/// Exchanges the two compilers' definitions on the way between a user's file and a system header.
class MacroSwitch : public clang::PPCallbacks {
public:
    MacroSwitch(clang::Preprocessor& preprocessor, llvm::StringSet<> names)
        : preprocessor_(preprocessor), names_(std::move(names)) {}

    void FileChanged(clang::SourceLocation location, FileChangeReason /*reason*/,
                     clang::SrcMgr::CharacteristicKind kind, clang::FileID /*previous*/) override {
        if (preprocessor_.getSourceManager().getFileID(location) == preprocessor_.getPredefinesFileID()) {
            predefined_ = true;
            return;
        }
        if (!predefined_ || inUserFile_ != clang::SrcMgr::isSystem(kind))
            return;
        if (!names_.empty())
            collect();
        inUserFile_ = !inUserFile_;
        for (auto& [name, other] : others_)
            define(name, std::exchange(other, preprocessor_.getMacroInfo(name)), location);
    }

private:
    void collect() {
        for (const llvm::StringRef name : names_.keys()) {
            clang::IdentifierInfo* identifier = preprocessor_.getIdentifierInfo(name);
            const clang::MacroInfo* own = preprocessor_.getMacroInfo(identifier);
            clang::MacroInfo* host =
                preprocessor_.getMacroInfo(preprocessor_.getIdentifierInfo((kHostPrefix + name).str()));
            const bool same = own == nullptr || host == nullptr
                                  ? own == host
                                  : !own->isBuiltinMacro() && own->isIdenticalTo(*host, preprocessor_, true);
            if (!same && (host != nullptr || !servesClangsHeaders(name)))
                others_.emplace_back(identifier, host);
        }
        names_.clear();
    }

    void define(clang::IdentifierInfo* name, clang::MacroInfo* value, clang::SourceLocation location) {
        if (value != nullptr)
            preprocessor_.appendDefMacroDirective(name, value, location);
        else if (name->hasMacroDefinition())
            preprocessor_.appendMacroDirective(
                name, new (preprocessor_.getPreprocessorAllocator().Allocate<clang::UndefMacroDirective>())
                          clang::UndefMacroDirective(location));
    }

    clang::Preprocessor& preprocessor_;
    llvm::StringSet<> names_; ///< That either compiler predefines, until they have been compared.
    std::vector<std::pair<clang::IdentifierInfo*, clang::MacroInfo*>> others_; ///< The definitions not in force.
    bool predefined_ = false;
    bool inUserFile_ = false;
};

} // namespace

void imitateHostMacros(clang::Preprocessor& preprocessor, const HostCompiler& host) {
    llvm::StringSet<> names;
    for (const char* test : kFeatureTests)
        names.insert(test);
    for (llvm::StringRef line : llvm::split(preprocessor.getPredefines(), '\n'))
        if (line.consume_front("#define "))
            names.insert(leadingName(line));

    std::map<std::string, std::string> macros = answerForHost(preprocessor, host);
    macros.insert(host.macros.begin(), host.macros.end());
    std::string definitions;
    for (const auto& [name, value] : macros) {
        names.insert(leadingName(name));
        definitions += "#define " + kHostPrefix.str() + name + " " + value + "\n";
    }
    // What the command line defines or undefines is the same for both.
    for (const auto& [definition, undefines] : preprocessor.getPreprocessorOpts().Macros)
        names.erase(leadingName(definition));
    preprocessor.setPredefines(definitions + preprocessor.getPredefines());
    preprocessor.addPPCallbacks(std::make_unique<MacroSwitch>(preprocessor, std::move(names)));
}

} // namespace aira
