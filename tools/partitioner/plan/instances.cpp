#include "plan/instances.hpp"

#include "kernel/syntax_index.hpp"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/Mangle.h>
#include <clang/CodeGen/ModuleBuilder.h>

namespace aira {

using namespace clang;

namespace {

/// Up to ABI version 17 (GCC 12), the lambdas of a function count up together; from 18, by their parameter types.
void numberLambdas(const Stmt* code, bool bySignature) {
    std::map<const void*, unsigned> counts;
    llvm::SmallVector<const Stmt*> pending{code};
    while (!pending.empty()) {
        const Stmt* statement = pending.pop_back_val();
        auto children = writtenChildren(statement);
        if (const auto* lambda = dyn_cast<LambdaExpr>(statement)) {
            CXXRecordDecl* closure = lambda->getLambdaClass();
            ASTContext& context = closure->getASTContext();
            const auto* type = lambda->getCallOperator()->getType()->castAs<FunctionProtoType>();
            const QualType signature =
                context.getFunctionType(context.VoidTy, type->getParamTypes(), {}).getCanonicalType();
            CXXRecordDecl::LambdaNumbering numbering = closure->getLambdaNumbering();
            if (numbering.ManglingNumber == 0) {
                numbering.ManglingNumber = ++counts[bySignature ? signature.getAsOpaquePtr() : nullptr];
                closure->setLambdaNumbering(numbering);
            }
            numberLambdas(children.pop_back_val(), bySignature);
        }
        pending.append(children.rbegin(), children.rend());
    }
}

/// GCC does not mark a function template at file scope as static.
std::string withoutStaticMarks(std::string name) {
    for (size_t at = name.find("ZL"); at != std::string::npos; at = name.find("ZL", at + 1)) {
        llvm::StringRef rest = llvm::StringRef(name).substr(at + 2);
        if (size_t length = 0; !rest.consumeInteger(10, length) && rest.substr(length).starts_with("I"))
            name.erase(at + 1, 1);
    }
    return name;
}

} // namespace

llvm::StringMap<std::string> nameInstances(const ParsedSource& parsed, const HostCompiler& host) {
    ASTContext& context = *parsed.context;
    llvm::StringMap<std::string> names;
    const auto* function = context.getTranslationUnitDecl()
                               ->lookup(&context.Idents.get("aira_instance"))
                               .find_first<FunctionTemplateDecl>();
    if (function == nullptr || function->specializations().empty())
        return names;
    std::vector<std::pair<std::string, QualType>> tags;
    for (const FunctionDecl* instance : function->specializations())
        if (!instance->isDependentContext())
            tags.emplace_back(parsed.generator->GetMangledName(instance),
                              instance->getTemplateSpecializationArgs()->get(0).getAsType());

    unsigned abi = 0;
    if (!host.isClang() && host.defines("__GXX_ABI_VERSION") &&
        !llvm::StringRef(host.macros.at("__GXX_ABI_VERSION")).getAsInteger(10, abi)) {
        const SyntaxIndex index(context);
        for (const FunctionDecl* user : index.functions())
            if (!user->isTemplated())
                numberLambdas(user->getBody(), abi >= 1018);
    }
    const std::unique_ptr<MangleContext> mangler(context.createMangleContext());
    for (const auto& [symbol, tag] : tags) {
        std::string name;
        llvm::raw_string_ostream out(name);
        mangler->mangleCXXRTTIName(tag, out);
        name.erase(0, std::string_view("_ZTS").size());
        names[symbol] = name.find("$_") != std::string::npos ? "unknown:" + name
                        : host.isClang()                     ? name
                                                             : withoutStaticMarks(name);
    }
    return names;
}

} // namespace aira
