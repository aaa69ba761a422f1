#include "plan/static_names.hpp"

#include <clang/AST/DeclTemplate.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/IR/Module.h>

namespace aira {

using namespace clang;

namespace {

/// Drops marks such as B5cxx11 from the start of `rest`.
StringRef withoutAbiTags(StringRef rest) {
    for (size_t length = 0; rest.consume_front("B") && !rest.consumeInteger(10, length);)
        rest = rest.substr(length);
    return rest;
}

/// GCC gives such a variable no ABI tags, and an L wherever it is declared static, but for some templates.
std::string nameAsGcc(const VarDecl& variable, StringRef symbol) {
    const std::string own = std::to_string(variable.getName().size()) + variable.getName().str();
    const size_t at = symbol.rfind(own);
    if (!symbol.starts_with("_Z") || at == StringRef::npos)
        return symbol.str();
    StringRef scope = symbol.take_front(at);
    std::string mark;
    if (isa<VarTemplateSpecializationDecl>(variable) && scope == "_ZL")
        scope = "_Z";
    else if (variable.isInAnonymousNamespace() && !variable.isStaticDataMember() &&
             !isa<VarTemplateSpecializationDecl>(variable) &&
             (variable.getCanonicalDecl()->getStorageClass() == SC_Static ||
              (variable.getType().isConstQualified() && !variable.isInline())))
        mark = "L";
    return (scope + mark + own + withoutAbiTags(symbol.substr(at + own.size()))).str();
}

} // namespace

llvm::StringMap<std::string> nameStaticsAsGcc(const ParsedSource& parsed) {
    llvm::StringMap<std::string> names;
    for (const llvm::GlobalVariable& global : parsed.generator->GetModule()->globals()) {
        const auto* variable = dyn_cast_or_null<VarDecl>(parsed.generator->GetDeclForMangledName(global.getName()));
        if (global.hasLocalLinkage() && variable != nullptr && variable->getIdentifier() != nullptr)
            names[global.getName()] = nameAsGcc(*variable, global.getName());
    }
    return names;
}

} // namespace aira
