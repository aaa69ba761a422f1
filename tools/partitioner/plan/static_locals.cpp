#include "plan/static_locals.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>

namespace aira {

using namespace clang;

namespace {

/// Listing an array lets its address escape, which can cost the host compiler some optimisations.
constexpr std::int64_t kLeastBytes = 16384;

bool isWorthListing(const VarDecl& variable, const ASTContext& ast) {
    const QualType type = variable.getType();
    return variable.isStaticLocal() && variable.getTLSKind() == VarDecl::TLS_None && variable.isReferenced() &&
           !variable.hasAttr<OMPThreadPrivateDeclAttr>() && !variable.getLocation().isMacroID() &&
           !type.isConstant(ast) && !type.isVolatileQualified() && type->isConstantArrayType() &&
           ast.getTypeSizeInChars(type).getQuantity() >= kLeastBytes;
}

class StaticLocalFinder {
public:
    StaticLocalFinder(const ASTContext& ast, const SourceText& text) : ast_(ast), text_(text) {}

    /// Functions that may be defined in several files are left out: their variables are in sections of their own.
    void search(const DeclContext& scope) {
        for (const Decl* declaration : scope.decls()) {
            const auto* function = dyn_cast<FunctionDecl>(declaration);
            if (!sources().isWrittenInMainFile(declaration->getLocation()))
                continue;
            if (isa<NamespaceDecl, LinkageSpecDecl>(declaration))
                search(*cast<DeclContext>(declaration));
            else if (function != nullptr && function->doesThisDeclarationHaveABody() && !function->isInlined() &&
                     !function->isTemplated() && function->getBody() != nullptr)
                search(*function->getBody());
        }
    }

    std::vector<StaticLocal> found;

private:
    [[nodiscard]] const SourceManager& sources() const { return ast_.getSourceManager(); }

    void search(const Stmt& block) {
        for (const Stmt* statement : block.children()) {
            if (isa_and_nonnull<CompoundStmt, IfStmt>(statement))
                search(*statement);
            const auto* group = dyn_cast_or_null<DeclStmt>(statement);
            if (group == nullptr || !isa<CompoundStmt>(block) || !sources().isWrittenInMainFile(group->getEndLoc()))
                continue;
            const unsigned end = sources().getFileOffset(group->getEndLoc()) + 1;
            for (const Decl* declaration : group->decls())
                if (const auto* variable = dyn_cast<VarDecl>(declaration); variable && isWorthListing(*variable, ast_))
                    found.push_back({variable->getName().str(), end, text_.resumeAt(end)});
        }
    }

    const ASTContext& ast_;
    const SourceText& text_;
};

} // namespace

std::vector<StaticLocal> findStaticLocals(const ParsedSource& parsed, const SourceText& text) {
    StaticLocalFinder finder(*parsed.context, text);
    finder.search(*parsed.context->getTranslationUnitDecl());
    return std::move(finder.found);
}

} // namespace aira
