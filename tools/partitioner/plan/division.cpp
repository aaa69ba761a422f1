#include "plan/division.hpp"

namespace aira {

using namespace clang;

namespace {

/// The type to do a bound's arithmetic in; null if it is not an integer.
QualType typeOf(const Expr* bound, QualType counter, const ASTContext& ast) {
    const QualType own = bound->IgnoreImpCasts()->getType().getCanonicalType().getUnqualifiedType();
    if (bound->isTypeDependent() || !own->isIntegerType() || bound->IgnoreImpCasts()->refersToBitField())
        return {};
    const QualType promoted = ast.isPromotableIntegerType(own) ? ast.getPromotedIntegerType(own) : own;
    if (!promoted->isBuiltinType())
        return {};
    return ast.getIntWidth(promoted) <= ast.getIntWidth(ast.IntTy) && !bound->isValueDependent() &&
                   bound->isIntegerConstantExpr(ast) && (promoted == ast.IntTy || own->isEnumeralType())
               ? counter
               : promoted;
}

} // namespace

std::optional<Division> planDivision(const PlannerContext& context, const LoopText& loop, QualType counter,
                                     const Expr* lower, const Expr* upper) {
    const ASTContext& ast = context.index.context();
    counter = counter.getCanonicalType().getUnqualifiedType();
    if (!loop.integer || ast.isPromotableIntegerType(counter) ||
        context.directive.hasClausesOfKind<OMPLastprivateClause>())
        return std::nullopt;
    const QualType upperType = typeOf(upper, counter, ast);
    if (typeOf(lower, counter, ast) != counter || (upperType.isNull() && !upper->isTypeDependent()))
        return std::nullopt;
    // A bound of another type can come down to any number that is not negative.
    if (const auto first = lower->isValueDependent() ? std::nullopt : lower->getIntegerConstantExpr(ast);
        upperType != counter && !(loop.ascends() && first && first->isNonNegative()))
        return std::nullopt;
    const auto span = [&](const Expr* bound) {
        const SourceText::Span found = context.text.span(bound->getSourceRange());
        return TextSpan{found.begin, found.end};
    };
    Division division{span(lower), span(upper),
                      upperType.isNull() ? "__typeof__(+(" + loop.upper + "))" : upperType.getAsString(), std::nullopt};
    if (const auto* sharing = context.directive.getSingleClause<OMPDefaultClause>();
        sharing != nullptr && sharing->getDefaultKind() != llvm::omp::OMP_DEFAULT_shared) {
        if (!ast.getSourceManager().isWrittenInMainFile(sharing->getBeginLoc()))
            return std::nullopt;
        division.defaultClause = ast.getSourceManager().getFileOffset(sharing->getBeginLoc());
    }
    return division;
}

} // namespace aira
