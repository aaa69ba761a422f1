#include "kernel/host_macros.hpp"

#include <clang/Lex/Preprocessor.h>

#include <array>

namespace aira {
namespace {

constexpr std::array kIdentityMacros{
    "__clang__",         "__clang_major__",      "__clang_minor__", "__clang_patchlevel__", "__clang_version__",
    "__llvm__",          "__VERSION__",          "__GNUC__",        "__GNUC_MINOR__",       "__GNUC_PATCHLEVEL__",
    "_OPENMP",           "__OPTIMIZE__",         "__NO_INLINE__",   "__OPTIMIZE_SIZE__",    "__FAST_MATH__",
    "__FP_FAST_FMA",     "__FP_FAST_FMAF",       "__GCC_IEC_559",   "__SANITIZE_ADDRESS__", "__SANITIZE_THREAD__",
    "__NO_MATH_ERRNO__", "__FINITE_MATH_ONLY__",
};
constexpr llvm::StringLiteral kHostPrefix = "__aira_host_";

class MacroSwitch : public clang::PPCallbacks {
public:
    MacroSwitch(clang::Preprocessor& preprocessor, bool hostHasFeatureTests)
        : preprocessor_(preprocessor), hostHasFeatureTests_(hostHasFeatureTests) {}

    void FileChanged(clang::SourceLocation location, FileChangeReason /*reason*/,
                     clang::SrcMgr::CharacteristicKind kind, clang::FileID previous) override {
        if (macros_.empty()) {
            if (previous != preprocessor_.getPredefinesFileID() || previous.isInvalid())
                return;
            collect();
        }
        const bool user = !clang::SrcMgr::isSystem(kind);
        if (user == inUserFile_)
            return;
        inUserFile_ = user;
        for (const Macro& macro : macros_) {
            if (clang::MacroInfo* value = user ? macro.host : macro.own)
                preprocessor_.appendDefMacroDirective(macro.name, value, location);
            else if (macro.name->hasMacroDefinition())
                preprocessor_.appendMacroDirective(
                    macro.name, new (preprocessor_.getPreprocessorAllocator().Allocate<clang::UndefMacroDirective>())
                                    clang::UndefMacroDirective(location));
        }
    }

private:
    struct Macro {
        clang::IdentifierInfo* name;
        clang::MacroInfo* own;
        clang::MacroInfo* host;
    };

    void add(llvm::StringRef name, llvm::StringRef hostName) {
        clang::IdentifierInfo* identifier = preprocessor_.getIdentifierInfo(name);
        macros_.push_back(
            {identifier, preprocessor_.getMacroInfo(identifier),
             preprocessor_.getMacroInfo(preprocessor_.getIdentifierInfo(kHostPrefix.str() + hostName.str()))});
    }

    void collect() {
        for (const char* name : kIdentityMacros)
            add(name, name);
        if (preprocessor_.getLangOpts().CPlusPlus)
            add("__GNUG__", "__GNUC__");
        if (!hostHasFeatureTests_)
            for (const char* name : {"__has_feature", "__has_extension", "__has_warning"})
                add(name, name);
    }

    clang::Preprocessor& preprocessor_;
    bool hostHasFeatureTests_;
    bool inUserFile_ = false;
    std::vector<Macro> macros_;
};

} // namespace

void imitateHostMacros(clang::Preprocessor& preprocessor, const HostCompiler& host) {
    std::string definitions;
    for (const char* name : kIdentityMacros)
        if (const auto macro = host.macros.find(name); macro != host.macros.end())
            definitions += "#define " + kHostPrefix.str() + name + " " + macro->second + "\n";
    preprocessor.setPredefines(definitions + preprocessor.getPredefines());
    preprocessor.addPPCallbacks(std::make_unique<MacroSwitch>(preprocessor, host.isClang()));
}

} // namespace aira
