#include "plan/stack_arrays.hpp"

#include "plan/directive_reach.hpp"

#include <aira/stub.h>
#include <clang/AST/Attr.h>
#include <clang/AST/OpenMPClause.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Regex.h>

namespace aira {

using namespace clang;

namespace {

bool isAllZeros(const Expr* initialiser) {
    if (const auto* list = dyn_cast<InitListExpr>(initialiser))
        return llvm::all_of((list->getSyntacticForm() != nullptr ? list->getSyntacticForm() : list)->inits(),
                            isAllZeros);
    if (const auto* real = dyn_cast<FloatingLiteral>(initialiser->IgnoreParenImpCasts()))
        return real->getValue().isZero();
    const auto* integer = dyn_cast<IntegerLiteral>(initialiser->IgnoreParenImpCasts());
    return integer != nullptr && integer->getValue().isZero();
}

/// Whether a variable that no clause names is the same one inside the directive as outside.
bool sharesByDefault(const OMPExecutableDirective& directive) {
    const OpenMPDirectiveKind kind = directive.getDirectiveKind();
    const auto* clause = directive.getSingleClause<OMPDefaultClause>();
    return !isOpenMPTaskingDirective(kind) && !isOpenMPTargetExecutionDirective(kind) &&
           (clause == nullptr || clause->getDefaultKind() == llvm::omp::OMP_DEFAULT_shared ||
            clause->getDefaultKind() == llvm::omp::OMP_DEFAULT_none);
}

class StackArrayFinder {
public:
    StackArrayFinder(const ParsedSource& parsed, const SyntaxIndex& index, const SourceText& text)
        : parsed_(parsed), index_(index), text_(text), ast_(index.context()), sources_(ast_.getSourceManager()),
          startsTeam_(ast_, isOpenMPParallelDirective) {}

    std::vector<StackArray> run() {
        for (const FunctionDecl* function : index_.functions())
            if (!function->isConstexpr() && (function->isMain() || startsTeam_.from(function)))
                forEachStatement(function->getBody(), [&](const Stmt* statement) {
                    if (const auto* group = dyn_cast<DeclStmt>(statement))
                        consider(*group, *function);
                });
        return std::move(found_);
    }

private:
    void consider(const DeclStmt& group, const FunctionDecl& function) {
        const auto* block = dyn_cast_or_null<CompoundStmt>(index_.parent(&group));
        if (block == nullptr || isa_and_nonnull<StmtExpr>(index_.parent(block)) ||
            index_.enclosingDirective(&group) != nullptr || index_.functionBody(&group) != function.getBody() ||
            !isWritten(group.getEndLoc()) || !isWritten(block->getRBracLoc()))
            return;
        const TextSpan scope{offsetOf(group.getEndLoc()) + 1, offsetOf(block->getRBracLoc())};
        for (const Decl* declaration : group.decls()) {
            const auto* variable = dyn_cast<VarDecl>(declaration);
            if (variable == nullptr || !isPlainAndLarge(*variable) ||
                (!startsTeam_.from(&function) && !goesToAnotherFile(*variable)) || isEnteredByJump(scope, function))
                continue;
            StackArray array{.name = variable->getName().str(),
                             .number = static_cast<unsigned>(found_.size()),
                             .declarator = offsetOf(variable->getLocation()),
                             .scope = scope,
                             .resumeAtBegin = text_.resumeAt(scope.begin),
                             .resumeAtEnd = text_.resumeAt(scope.end)};
            if (readInitialiser(*variable, array) && readUses(*variable, *block, array))
                found_.push_back(std::move(array));
        }
    }

    [[nodiscard]] bool isWritten(SourceLocation location) const {
        return location.isFileID() && sources_.isWrittenInMainFile(location);
    }

    [[nodiscard]] unsigned offsetOf(SourceLocation location) const {
        return sources_.getFileOffset(sources_.getExpansionLoc(location));
    }

    /// For what is in a header, that of the `#include`.
    [[nodiscard]] bool isIn(TextSpan span, SourceLocation location) const {
        location = sources_.getExpansionLoc(location);
        while (location.isValid() && !sources_.isWrittenInMainFile(location))
            location = sources_.getIncludeLoc(sources_.getFileID(location));
        return location.isValid() && span.begin <= offsetOf(location) && offsetOf(location) < span.end;
    }

    [[nodiscard]] StringRef textOf(TextSpan span) const {
        return sources_.getBufferData(sources_.getMainFileID()).slice(span.begin, span.end);
    }

    [[nodiscard]] bool isPlainAndLarge(const VarDecl& variable) const {
        const QualType type = variable.getType();
        if (!variable.hasLocalStorage() || !type->isArrayType() || type->isDependentType() ||
            !isWritten(variable.getLocation()) || variable.getStorageClass() == SC_Register)
            return false;
        const QualType element = ast_.getBaseElementType(type);
        return element.isTrivialType(ast_) && !element.hasQualifiers() && !element->isPointerType() &&
               llvm::all_of(variable.attrs(), [](const Attr* attribute) { return isa<AlignedAttr>(attribute); }) &&
               ast_.getDeclAlign(&variable).getQuantity() <= AIRA_ARRAY_ALIGNMENT &&
               (!type->isConstantSizeType() || ast_.getTypeSizeInChars(type).getQuantity() >= AIRA_LEAST_ARRAY_BYTES);
    }

    [[nodiscard]] bool goesToAnotherFile(const VarDecl& variable) const {
        return llvm::any_of(index_.references(&variable), [&](const Stmt* use) {
            while (isa_and_nonnull<Expr>(use) && !isa<CallExpr>(use))
                use = index_.parent(use);
            const FunctionDecl* callee =
                isa_and_nonnull<CallExpr>(use) ? cast<CallExpr>(use)->getDirectCallee() : nullptr;
            return callee != nullptr && !callee->hasBody() && callee->getBuiltinID() == 0 &&
                   !sources_.isInSystemHeader(callee->getLocation());
        });
    }

    [[nodiscard]] bool isEnteredByJump(TextSpan scope, const FunctionDecl& function) const {
        return anyStatement(function.getBody(), [&](const Stmt* statement) {
            if (const auto* jump = dyn_cast<GotoStmt>(statement))
                return !isIn(scope, jump->getGotoLoc()) && isIn(scope, jump->getLabel()->getLocation());
            if (const auto* choice = dyn_cast<SwitchStmt>(statement); choice && !isIn(scope, choice->getBeginLoc()))
                for (const SwitchCase* label = choice->getSwitchCaseList(); label; label = label->getNextSwitchCase())
                    if (isIn(scope, label->getBeginLoc()))
                        return true;
            return isa<AddrLabelExpr>(statement);
        });
    }

    bool readInitialiser(const VarDecl& variable, StackArray& array) const {
        const Expr* initialiser = variable.getInit();
        if (initialiser == nullptr || isa<CXXConstructExpr>(initialiser))
            return initialiser == nullptr || !cast<CXXConstructExpr>(initialiser)->requiresZeroInitialization();
        if (!isa<InitListExpr>(initialiser) || !isAllZeros(initialiser) ||
            !ast_.getBaseElementType(variable.getType())->isArithmeticType() ||
            !isWritten(initialiser->getBeginLoc()) || !isWritten(initialiser->getEndLoc()))
            return false;
        array.zeros = TextSpan{offsetOf(initialiser->getBeginLoc()), offsetOf(initialiser->getEndLoc()) + 1};
        return !textOf(*array.zeros).contains('\n');
    }

    /// Whether every appearance of the name in its scope is a use that means the same once the array has moved.
    bool readUses(const VarDecl& variable, const CompoundStmt& block, StackArray& array) const {
        llvm::DenseSet<SourceLocation> uses;
        for (const DeclRefExpr* use : index_.references(&variable)) {
            if (!isIn(array.scope, use->getLocation()) || index_.functionBody(use) != index_.functionBody(&block))
                return false;
            for (const auto* outer = index_.enclosingDirective(use); outer; outer = index_.enclosingDirective(outer))
                if (!sharesByDefault(*outer))
                    return false;
            uses.insert(use->getLocation());
        }
        if (uses.empty() || anyStatement(&block, [&](const Stmt* code) { return tellsApart(code, variable); }))
            return false;
        for (const OMPExecutableDirective* directive : index_.directives())
            for (const auto* clause : directive->getClausesOfKind<OMPSharedClause>())
                for (const Expr* item : clause->varlists())
                    if (namedVariable(item) == &variable && isWritten(item->getExprLoc()) &&
                        uses.insert(item->getExprLoc()).second)
                        array.inClauses.push_back(offsetOf(item->getExprLoc()));
        const TextSpan rest{array.declarator + 1, array.scope.end};
        return !concernsPreprocessor(variable, rest) && llvm::none_of(parsed_.tokens, [&](const Token& token) {
            const bool named = token.is(tok::identifier) && token.getIdentifierInfo() == variable.getIdentifier();
            return (named ? !uses.contains(token.getLocation()) : quotesExpanded(token, array.name)) &&
                   isIn(rest, token.getLocation());
        });
    }

    static bool tellsApart(const Stmt* code, const VarDecl& variable) {
        if (const auto* query = dyn_cast<UnaryExprOrTypeTraitExpr>(code); query && !query->isArgumentType())
            return query->getKind() != UETT_SizeOf && namedVariable(query->getArgumentExpr()) == &variable;
        const auto* lambda = dyn_cast<LambdaExpr>(code);
        return lambda != nullptr && llvm::any_of(lambda->captures(), [&](const LambdaCapture& capture) {
                   return capture.capturesVariable() && capture.getCapturedVar() == &variable;
               });
    }

    [[nodiscard]] bool concernsPreprocessor(const VarDecl& variable, TextSpan span) const {
        const llvm::Regex test("^[ \t]*#[ \t]*(if|elif).*[^[:alnum:]_]" + llvm::Regex::escape(variable.getName()) +
                                   "([^[:alnum:]_]|$)",
                               llvm::Regex::Newline);
        return variable.getIdentifier()->hadMacroDefinition() || test.match(textOf(span));
    }

    /// A macro that another calls makes a string of its argument after expanding it, which would show our macro.
    [[nodiscard]] bool quotesExpanded(const Token& token, StringRef name) const {
        SourceLocation location = token.getLocation();
        if (!tok::isStringLiteral(token.getKind()) || location.isFileID() ||
            !sources_.isWrittenInScratchSpace(sources_.getSpellingLoc(location)) ||
            !StringRef(token.getLiteralData(), token.getLength()).contains(name))
            return false;
        for (int level = 0; level < 2 && location.isMacroID(); ++level)
            location = sources_.getImmediateExpansionRange(location).getBegin();
        return location.isMacroID();
    }

    const ParsedSource& parsed_;
    const SyntaxIndex& index_;
    const SourceText& text_;
    const ASTContext& ast_;
    const SourceManager& sources_;
    DirectiveReach startsTeam_;
    std::vector<StackArray> found_;
};

} // namespace

std::vector<StackArray> findStackArrays(const ParsedSource& parsed, const SyntaxIndex& index, const SourceText& text) {
    return StackArrayFinder(parsed, index, text).run();
}

} // namespace aira
