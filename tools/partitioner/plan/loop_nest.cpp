#include "plan/loop_nest.hpp"

#include "plan/division.hpp"
#include "plan/variable_uses.hpp"

#include <clang/AST/DeclOpenMP.h>
#include <clang/AST/ExprCXX.h>

namespace aira {

using namespace clang;

namespace {

/// A built-in or overloaded operator.
struct Operation {
    OverloadedOperatorKind kind = OO_None;
    const Expr* left = nullptr;
    const Expr* right = nullptr;
};

Operation operationOf(const Stmt* statement) {
    const auto* expression = dyn_cast_or_null<Expr>(statement);
    if (expression == nullptr)
        return {};
    expression = expression->IgnoreImplicit()->IgnoreParens()->IgnoreImplicit();
    if (const auto* binary = dyn_cast<BinaryOperator>(expression))
        return {BinaryOperator::getOverloadedOperator(binary->getOpcode()), binary->getLHS(), binary->getRHS()};
    if (const auto* unary = dyn_cast<UnaryOperator>(expression))
        return {UnaryOperator::getOverloadedOperator(unary->getOpcode()), unary->getSubExpr(), nullptr};
    if (const auto* call = dyn_cast<CXXOperatorCallExpr>(expression))
        return {call->getOperator(), call->getArg(0), call->getNumArgs() > 1 ? call->getArg(1) : nullptr};
    if (const auto* rewritten = dyn_cast<CXXRewrittenBinaryOperator>(expression))
        return {BinaryOperator::getOverloadedOperator(rewritten->getOperator()), rewritten->getLHS(),
                rewritten->getRHS()};
    return {};
}

struct LoopSyntax {
    const VarDecl* counter = nullptr;
    const Expr* lower = nullptr;
    const Expr* upper = nullptr;
    const Expr* step = nullptr; ///< Null for ++ and --.
    bool declared = false;
    bool subtracts = false;
    OverloadedOperatorKind test = OO_None; ///< With the counter on its left.
};

void readStart(const ForStmt& loop, LoopSyntax& syntax) {
    if (const auto* group = dyn_cast_or_null<DeclStmt>(loop.getInit()); group && group->isSingleDecl()) {
        syntax.counter = cast<VarDecl>(group->getSingleDecl());
        syntax.declared = true;
        syntax.lower = syntax.counter->getInit() ? syntax.counter->getInit()->IgnoreUnlessSpelledInSource() : nullptr;
        if (const auto* list = dyn_cast_or_null<InitListExpr>(syntax.lower))
            syntax.lower = list->getNumInits() == 1 ? list->getInit(0) : nullptr;
        else if (const auto* arguments = dyn_cast_or_null<ParenListExpr>(syntax.lower))
            syntax.lower = arguments->getNumExprs() == 1 ? arguments->getExpr(0) : nullptr;
    } else if (const Operation start = operationOf(loop.getInit()); start.kind == OO_Equal) {
        syntax.counter = namedVariable(start.left);
        syntax.lower = start.right;
    }
}

std::optional<LoopSyntax> readLoop(const ForStmt& loop) {
    LoopSyntax syntax;
    readStart(loop, syntax);
    const auto isCounter = [&](const Expr* e) {
        return namedVariable(e->IgnoreUnlessSpelledInSource()) == syntax.counter;
    };
    const Operation test = operationOf(loop.getCond());
    if (syntax.counter == nullptr || syntax.lower == nullptr || test.right == nullptr)
        return std::nullopt;
    syntax.test = test.kind;
    syntax.upper = test.right;
    if (!isCounter(test.left)) {
        if (!isCounter(test.right))
            return std::nullopt;
        syntax.upper = test.left;
        syntax.test = BinaryOperator::getOverloadedOperator(
            BinaryOperator::reverseComparisonOp(BinaryOperator::getOverloadedOpcode(test.kind)));
    }

    Operation step = operationOf(loop.getInc());
    if (step.kind == OO_Equal)
        step = operationOf(step.right);
    syntax.subtracts = llvm::is_contained({OO_MinusMinus, OO_MinusEqual, OO_Minus}, step.kind);
    if (llvm::is_contained({OO_PlusEqual, OO_MinusEqual, OO_Plus, OO_Minus}, step.kind) && step.right != nullptr)
        syntax.step = isCounter(step.left) ? step.right : step.left;
    else if (step.kind != OO_PlusPlus && step.kind != OO_MinusMinus)
        return std::nullopt;
    return syntax;
}

std::optional<std::int64_t> constantOf(const Expr* expression, const ASTContext& context) {
    if (expression->isValueDependent() || !expression->getType()->isIntegralOrEnumerationType())
        return std::nullopt;
    const auto value = expression->getIntegerConstantExpr(context);
    return value ? value->tryExtValue() : std::nullopt;
}

Verdict describeStep(const PlannerContext& context, const LoopSyntax& syntax, LoopText& text) {
    const Expr* step = syntax.step != nullptr ? syntax.step->IgnoreImpCasts() : nullptr;
    std::optional<std::int64_t> constant = step != nullptr ? constantOf(step, context.index.context()) : 1;
    if (constant && syntax.subtracts)
        constant = -*constant;
    switch (syntax.test) {
    case OO_Less:
        text.test = LoopText::Test::Less;
        break;
    case OO_LessEqual:
        text.test = LoopText::Test::LessEqual;
        break;
    case OO_Greater:
        text.test = LoopText::Test::Greater;
        break;
    case OO_GreaterEqual:
        text.test = LoopText::Test::GreaterEqual;
        break;
    default:
        if (!constant)
            return context.obstacle(Cause::LoopForm, "it tests with != and has a variable step", step->getBeginLoc());
        text.test = *constant > 0 ? LoopText::Test::Less : LoopText::Test::Greater;
    }
    const bool againstDirection = text.ascends() == syntax.subtracts;
    if (constant ? (*constant == 0 || (*constant > 0) != text.ascends())
                 : (againstDirection && step->getType()->isUnsignedIntegerType()))
        return context.obstacle(Cause::LoopForm, "its step leads away from its bound", syntax.upper->getBeginLoc());
    text.constantStep = constant.has_value();
    if (constant) {
        text.step = std::to_string(std::abs(*constant));
        return std::nullopt;
    }
    Verdict verdict = spellRepeatable(context, step, text.step);
    text.step = (againstDirection ? "-(long)(" : "(long)(") + text.step + ")";
    return verdict;
}

Verdict describeLoop(const PlannerContext& context, const LoopSyntax& syntax, LoopText& text) {
    const ASTContext& ast = context.index.context();
    const QualType type = syntax.counter->getType();
    if (isa<OMPCapturedExprDecl>(syntax.counter) || type->isReferenceType() || type->isEnumeralType() ||
        (type->isIntegerType() && ast.getTypeSize(type) > 64))
        return context.obstacle(Cause::LoopForm, "its counter is not a plain variable", syntax.counter->getLocation());
    text.counter = syntax.counter->getName();
    text.integer = type->isIntegerType();
    if (text.integer)
        text.type = type.getCanonicalType().getUnqualifiedType().getAsString();
    else if (!syntax.declared)
        text.type = "__typeof__(" + text.counter + ")";
    if (syntax.declared) {
        text.declaration = context.text.spell({syntax.counter->getBeginLoc(), syntax.counter->getLocation()});
        if (!text.integer)
            text.type = llvm::StringRef(text.declaration).drop_back(text.counter.size());
    }
    text.constantLower = text.integer && constantOf(syntax.lower, ast);
    if (Verdict verdict = spellRepeatable(context, syntax.lower, text.lower))
        return verdict;
    if (Verdict verdict = spellRepeatable(context, syntax.upper, text.upper))
        return verdict;
    return describeStep(context, syntax, text);
}

Verdict describeRangeLoop(const PlannerContext& context, const CXXForRangeStmt& loop, LoopText& text) {
    const VarDecl* variable = loop.getLoopVariable();
    if (isa<DecompositionDecl>(variable) || loop.getInit() != nullptr)
        return context.obstacle(Cause::LoopForm, "it declares more than one variable", variable->getLocation());
    text.declaration = context.text.spell({variable->getBeginLoc(), variable->getLocation()});
    text.step = "1";
    text.constantStep = true;
    return spellRepeatable(context, loop.getRangeInit(), text.range);
}

/// Whether the header of `loop` names the counter of a loop round it.
bool dependsOnCounters(const Stmt* loop, const LoopNest& nest) {
    const auto parts = writtenChildren(loop);
    return llvm::any_of(llvm::drop_end(parts), [&](const Stmt* part) {
        return anyStatement(part, [&](const Stmt* s) { return llvm::is_contained(nest.counters, namedVariable(s)); });
    });
}

Verdict readLevel(const PlannerContext& context, const Stmt* loop, Site& site, LoopNest& nest) {
    LoopText text;
    Verdict verdict;
    SourceLocation headerEnd;
    if (const auto* rangeLoop = dyn_cast<CXXForRangeStmt>(loop)) {
        verdict = describeRangeLoop(context, *rangeLoop, text);
        nest.counters.push_back(rangeLoop->getLoopVariable());
        headerEnd = rangeLoop->getRParenLoc();
    } else if (const auto syntax = isa<ForStmt>(loop) ? readLoop(*cast<ForStmt>(loop)) : std::nullopt) {
        verdict = describeLoop(context, *syntax, text);
        nest.counters.push_back(syntax->counter);
        headerEnd = cast<ForStmt>(loop)->getRParenLoc();
        text.finalValue = !syntax->declared &&
                          !clauseListing(context.directive, syntax->counter, llvm::omp::OMPC_private) &&
                          (isOpenMPSimdDirective(context.directive.getDirectiveKind()) ||
                           clauseListing(context.directive, syntax->counter, llvm::omp::OMPC_lastprivate));
        if (!verdict && site.loops.empty())
            text.division = planDivision(context, text, syntax->counter->getType(), syntax->lower, syntax->upper);
    } else {
        return context.obstacle(Cause::LoopForm, "it is not a canonical loop", loop->getBeginLoc());
    }
    nest.body = writtenChildren(loop).back();
    const auto header = context.text.span({loop->getBeginLoc(), headerEnd});
    text.header = {header.begin, header.end};
    text.resumeAfterHeader = context.text.resumeAt(header.end);
    text.bodyEnd = context.text.endOf(nest.body);
    site.loops.push_back(std::move(text));
    return verdict;
}

Verdict readSections(const PlannerContext& context, Site& site, LoopNest& nest) {
    nest.body = context.directive.getRawStmt();
    site.plan.sections = true;
    for (const Stmt* part : writtenChildren(nest.body)) {
        SourceText::Span pragma;
        if (const auto* section = dyn_cast<OMPSectionDirective>(part))
            pragma = context.text.pragma(*section);
        else
            pragma.begin = pragma.end = context.text.span(nest.body->getBeginLoc()).end;
        site.sections.push_back({{pragma.begin, pragma.end}, context.text.endOf(part)});
    }
    return std::nullopt;
}

} // namespace

Verdict spellRepeatable(const PlannerContext& context, const Expr* expression, std::string& spelling) {
    // Clang moves the expressions of some clauses into variables of its own.
    if (const auto* moved = dyn_cast_or_null<OMPCapturedExprDecl>(namedVariable(expression)))
        expression = moved->getInit();
    spelling = context.text.spell(expression->getSourceRange());
    if (!isRepeatable(expression))
        return context.obstacle(Cause::SideEffect, spelling, expression->getBeginLoc());
    return std::nullopt;
}

Verdict readLoopNest(const PlannerContext& context, Site& site, LoopNest& nest) {
    const auto* directive = dyn_cast<OMPLoopBasedDirective>(&context.directive);
    if (directive == nullptr)
        return readSections(context, site, nest);

    const Stmt* loop = directive->getRawStmt();
    if (Verdict verdict = readLevel(context, loop->IgnoreContainers(), site, nest))
        return verdict;
    loop = nest.body->IgnoreContainers();
    for (unsigned level = 1; level < directive->getLoopsNumber(); ++level) {
        if (!isa<ForStmt, CXXForRangeStmt>(loop))
            return context.obstacle(Cause::LoopForm, "its collapsed loops are not perfectly nested",
                                    loop->getBeginLoc());
        if (site.loops.size() == level && !dependsOnCounters(loop, nest)) {
            if (Verdict verdict = readLevel(context, loop, site, nest))
                return verdict;
        } else if (const auto syntax = isa<ForStmt>(loop) ? readLoop(*cast<ForStmt>(loop)) : std::nullopt) {
            nest.serialCounters.push_back(syntax->counter);
        }
        loop = writtenChildren(loop).back()->IgnoreContainers();
    }
    const bool finalValues = llvm::any_of(site.loops, [](const LoopText& text) { return text.finalValue; }) ||
                             llvm::any_of(nest.serialCounters, [&](const VarDecl* counter) {
                                 return clauseListing(context.directive, counter, llvm::omp::OMPC_lastprivate);
                             });
    if (finalValues)
        site.loops.front().division.reset();
    if (finalValues && !nest.serialCounters.empty())
        return context.obstacle(Cause::Clause, "lastprivate on a counter of a triangular nest",
                                directive->getBeginLoc());
    return std::nullopt;
}

} // namespace aira
