#include "plan/early_loads.hpp"

#include "plan/variable_uses.hpp"

#include <clang/AST/ExprCXX.h>

namespace aira {

using namespace clang;

namespace {

/// Whether a body of such statements runs all of them, and changes things only by assignments.
bool isPlainArithmetic(const Stmt* statement) {
    const auto* value = dyn_cast<Expr>(statement);
    if (value != nullptr && (value->isInstantiationDependent() || value->getType().isVolatileQualified()))
        return false;
    if (const auto* binary = dyn_cast<BinaryOperator>(statement))
        return !binary->isLogicalOp();
    if (const auto* unary = dyn_cast<UnaryOperator>(statement))
        return !unary->isIncrementDecrementOp();
    if (const auto* member = dyn_cast<MemberExpr>(statement))
        return isa<FieldDecl>(member->getMemberDecl()) && !cast<FieldDecl>(member->getMemberDecl())->isBitField();
    return isa<CompoundStmt, DeclStmt, DeclRefExpr, ArraySubscriptExpr, CastExpr, ParenExpr, IntegerLiteral,
               FloatingLiteral, CXXThisExpr>(statement);
}

class Finder {
public:
    Finder(const PlannerContext& context, const OMPSimdDirective& directive, const ForStmt& loop)
        : context_(context), directive_(directive), loop_(loop) {}

    std::optional<EarlyLoads> run() {
        const Expr* first = readInitialiser();
        if (first == nullptr || !counter_->getType()->isIntegerType() || !isInvariant(first) || !isWritten(first) ||
            !isRepeatable(loop_.getCond()) || !isWritten(loop_.getCond()) || !isWritten(&directive_) ||
            loop_.getBody()->getEndLoc().isMacroID() || anyStatement(loop_.getBody(), [&](const Stmt* each) {
                return !isPlainArithmetic(each) || mayMoveAddresses(each);
            }))
            return std::nullopt;
        collect(loop_.getBody());
        if (result_.loads.empty())
            return std::nullopt;
        SourceText& text = context_.text;
        result_.begin = text.pragma(directive_).begin;
        result_.end = text.endOf(&directive_);
        result_.resume = text.resumeAt(result_.begin);
        result_.firstTrip = counter_->getType().getCanonicalType().getAsString() + " " + counter_->getNameAsString() +
                            " = " + text.spell(first->getSourceRange());
        result_.condition = text.spell(loop_.getCond()->getSourceRange());
        return result_;
    }

private:
    /// Returns the counter's first value.
    const Expr* readInitialiser() {
        if (const auto* group = dyn_cast<DeclStmt>(loop_.getInit())) {
            counter_ = cast<VarDecl>(group->getSingleDecl());
            return counter_->getInit();
        }
        const auto* assignment = dyn_cast<BinaryOperator>(loop_.getInit());
        counter_ = assignment != nullptr ? namedVariable(assignment->getLHS()) : nullptr;
        return counter_ != nullptr ? assignment->getRHS() : nullptr;
    }

    /// Whether both its ends are outside macros.
    static bool isWritten(const Stmt* code) { return code->getBeginLoc().isFileID() && code->getEndLoc().isFileID(); }

    /// Whether each trip or lane has its own `variable`.
    [[nodiscard]] bool isOwn(const VarDecl* variable) const {
        if (variable == nullptr)
            return false;
        const Stmt* declaration = context_.index.declaration(variable);
        return variable == counter_ || clauseListing(directive_, variable, llvm::omp::OMPC_reduction) != nullptr ||
               (declaration != nullptr && context_.index.contains(&directive_, declaration));
    }

    [[nodiscard]] bool mayMoveAddresses(const Stmt* statement) const {
        const auto* binary = dyn_cast<BinaryOperator>(statement);
        if (binary == nullptr || !binary->isAssignmentOp() || binary->getType()->isRealFloatingType())
            return false;
        const VarDecl* target = namedVariable(binary->getLHS());
        return !isOwn(target) || target->getType()->isReferenceType();
    }

    [[nodiscard]] bool isInvariant(const Expr* expression) const {
        return !anyStatement(expression, [&](const Stmt* part) {
            const auto* binary = dyn_cast<BinaryOperator>(part);
            return !isPlainArithmetic(part) || cast<Expr>(part)->getType()->isFloatingType() ||
                   (binary != nullptr && binary->isAssignmentOp()) || isOwn(namedVariable(part));
        });
    }

    void collect(const Stmt* statement) {
        const auto* load = dyn_cast<ImplicitCastExpr>(statement);
        if (load != nullptr && load->getCastKind() == CK_LValueToRValue && isWritten(load) &&
            !isa<DeclRefExpr>(load->IgnoreParenImpCasts()) && !load->getType()->isVariablyModifiedType() &&
            (load->getType()->isPointerType() || load->getType()->isIntegerType()) && isInvariant(load)) {
            const SourceText::Span span = context_.text.span(load->getSourceRange());
            if (context_.text.spell(load->getSourceRange()).find('\n') == std::string::npos)
                result_.loads.emplace_back(span.begin, span.end);
            return;
        }
        for (const Stmt* child : writtenChildren(statement))
            collect(child);
    }

    const PlannerContext& context_;
    const OMPSimdDirective& directive_;
    const ForStmt& loop_;
    const VarDecl* counter_ = nullptr;
    EarlyLoads result_;
};

} // namespace

std::vector<EarlyLoads> findEarlyLoads(const PlannerContext& context, const Stmt* body) {
    std::vector<EarlyLoads> found;
    forEachStatement(body, [&](const Stmt* statement) {
        const auto* directive = dyn_cast<OMPSimdDirective>(statement);
        const auto* loop = directive != nullptr ? dyn_cast<ForStmt>(directive->getRawStmt()) : nullptr;
        if (loop == nullptr || !directive->hasClausesOfKind<OMPReductionClause>() ||
            !llvm::all_of(directive->clauses(), llvm::IsaPred<OMPReductionClause, OMPAlignedClause, OMPSimdlenClause>))
            return;
        if (std::optional<EarlyLoads> loads = Finder(context, *directive, *loop).run())
            found.push_back(std::move(*loads));
    });
    return found;
}

} // namespace aira
