#include "plan/time_loops.hpp"

#include "plan/directive_reach.hpp"
#include "plan/serial_touches.hpp"

#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

namespace aira {

using namespace clang;

namespace {

bool sharesOutWork(OpenMPDirectiveKind kind) {
    return isOpenMPWorksharingDirective(kind) && kind != llvm::omp::OMPD_single;
}

class TimeLoopFinder {
public:
    explicit TimeLoopFinder(const SyntaxIndex& index)
        : index_(index), ast_(index.context()), sources_(ast_.getSourceManager()), launches_(ast_, sharesOutWork) {}

    std::vector<TimeLoop> run() {
        std::vector<TimeLoop> found;
        for (const FunctionDecl* function : index_.functions()) {
            if (function->isConstexpr() || !launches_.from(function))
                continue;
            forEachStatement(function->getBody(), [&](const Stmt* statement) {
                if (const auto loop = read(statement))
                    found.push_back(*loop);
            });
        }
        return found;
    }

private:
    /// Whether `code` can end the loop round it. `breaks` is false inside an inner loop or a switch.
    static bool leaves(const Stmt* code, bool breaks) {
        if (isa<ReturnStmt, GotoStmt, IndirectGotoStmt>(code) || (breaks && isa<BreakStmt>(code)))
            return true;
        const bool inner = isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt, SwitchStmt>(code);
        return !isa<LambdaExpr>(code) &&
               llvm::any_of(writtenChildren(code), [&](const Stmt* child) { return leaves(child, breaks && !inner); });
    }

    /// The condition of a loop that a pragma may be about must stay as it is.
    bool isPlainlySerial(const Stmt* loop) const {
        for (const auto* outer = index_.enclosingDirective(loop); outer != nullptr;
             outer = index_.enclosingDirective(outer))
            if (!isa<OMPParallelDirective>(outer))
                return false;
        if (!loop->getBeginLoc().isFileID() || isa_and_nonnull<AttributedStmt>(index_.parent(loop)))
            return false;
        const StringRef before = sources_.getBufferData(sources_.getFileID(loop->getBeginLoc()))
                                     .take_front(sources_.getFileOffset(loop->getBeginLoc()))
                                     .rtrim();
        const StringRef line = before.substr(before.rfind('\n') + 1);
        return !line.contains_insensitive("pragma") || line.contains("omp");
    }

    /// Its characters, if it is spelt out on one line of the main file.
    std::optional<TextSpan> spanOf(const Expr* expression) const {
        SourceLocation begin = expression->getBeginLoc();
        SourceLocation end = expression->getEndLoc();
        const LangOptions& language = ast_.getLangOpts();
        if ((begin.isMacroID() && !Lexer::isAtStartOfMacroExpansion(begin, sources_, language, &begin)) ||
            (end.isMacroID() && !Lexer::isAtEndOfMacroExpansion(end, sources_, language, &end)) ||
            !sources_.isWrittenInMainFile(begin) || !sources_.isWrittenInMainFile(end))
            return std::nullopt;
        const TextSpan span{sources_.getFileOffset(begin),
                            sources_.getFileOffset(Lexer::getLocForEndOfToken(end, 0, sources_, language))};
        return textOf(span).find_first_of("\n\r") == StringRef::npos ? std::optional(span) : std::nullopt;
    }

    [[nodiscard]] StringRef textOf(TextSpan span) const {
        return sources_.getBufferData(sources_.getMainFileID()).slice(span.begin, span.end);
    }

    /// A wider real would be rounded on its way to libaira, which the program could see in the floating-point flags.
    bool canRepeat(const Expr* operand) const {
        const QualType type = operand->IgnoreParenImpCasts()->getType();
        const bool fits = type->isIntegerType() || (type->isRealFloatingType() && ast_.getTypeSize(type) <= 64);
        return !operand->isInstantiationDependent() && fits && !operand->HasSideEffects(ast_);
    }

    /// How far `statement` moves the counter; 0 if that is no constant, and nothing if it does not move it.
    std::optional<std::int64_t> stepOf(const Stmt* statement, StringRef counter) const {
        const auto isCounter = [&](const Expr* operand) {
            const auto span = spanOf(operand);
            return span && textOf(*span) == counter;
        };
        if (const auto* unary = dyn_cast<UnaryOperator>(statement))
            if (unary->isIncrementDecrementOp() && isCounter(unary->getSubExpr()))
                return 1;
        const auto* update = dyn_cast<CompoundAssignOperator>(statement);
        if (update == nullptr || (update->getOpcode() != BO_AddAssign && update->getOpcode() != BO_SubAssign) ||
            !isCounter(update->getLHS()))
            return std::nullopt;
        const Expr* amount = update->getRHS();
        const auto constant = amount->isValueDependent() ? std::nullopt : amount->getIntegerConstantExpr(ast_);
        return constant && constant->isSignedIntN(32) ? std::abs(constant->getExtValue()) : 0;
    }

    std::optional<TimeLoop> read(const Stmt* loop) {
        const Expr* condition = nullptr;
        llvm::SmallVector<const Stmt*> steps;
        const Stmt* body = nullptr;
        if (const auto* counted = dyn_cast<ForStmt>(loop); counted && counted->getInc() != nullptr) {
            condition = counted->getCond();
            body = counted->getBody();
            forEachStatement(counted->getInc(), [&](const Stmt* part) { steps.push_back(part); });
        } else if (const auto* open = dyn_cast<WhileStmt>(loop)) {
            condition = open->getCond();
            body = open->getBody();
            steps = writtenChildren(body);
        }
        const auto* test = condition != nullptr ? dyn_cast<BinaryOperator>(condition->IgnoreParenImpCasts()) : nullptr;
        if (test == nullptr || (!test->isRelationalOp() && test->getOpcode() != BO_NE) || !launches_.from(body) ||
            leaves(body, true) || !isPlainlySerial(loop) || !canRepeat(test->getLHS()) || !canRepeat(test->getRHS()))
            return std::nullopt;
        const auto whole = spanOf(test);
        const auto counter = spanOf(test->getLHS());
        const auto bound = spanOf(test->getRHS());
        if (!whole || !counter || !bound)
            return std::nullopt;
        for (const Stmt* statement : steps)
            if (const auto step = stepOf(statement, textOf(*counter)))
                return TimeLoop{*whole, textOf(*counter).str(), textOf(*bound).str(), *step,
                                findSerialTouches(launches_, body)};
        return std::nullopt;
    }

    const SyntaxIndex& index_;
    const ASTContext& ast_;
    const SourceManager& sources_;
    DirectiveReach launches_;
};

} // namespace

std::vector<TimeLoop> findTimeLoops(const SyntaxIndex& index) {
    return index.directives().empty() ? std::vector<TimeLoop>() : TimeLoopFinder(index).run();
}

} // namespace aira
