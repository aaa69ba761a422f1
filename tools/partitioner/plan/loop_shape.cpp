#include "plan/loop_shape.hpp"

#include "plan/variable_uses.hpp"

#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/SmallPtrSet.h>

#include <cmath>

namespace aira {

using namespace clang;

namespace {

bool isLoop(const Stmt* statement) {
    return isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(statement);
}

/// The array and the subscript, if this is an element of an array or a container.
std::pair<const Expr*, const Expr*> elementParts(const Stmt* statement) {
    if (const auto* element = dyn_cast<ArraySubscriptExpr>(statement))
        return {element->getBase(), element->getIdx()};
    const auto* call = dyn_cast<CXXOperatorCallExpr>(statement);
    if (call != nullptr && call->getOperator() == OO_Subscript && call->getNumArgs() == 2)
        return {call->getArg(0), call->getArg(1)};
    return {};
}

class Census {
public:
    explicit Census(const SyntaxIndex& index) : index_(index) {}

    /// `loop` holds no other.
    void add(const Stmt* loop) {
        const auto* counted = dyn_cast<ForStmt>(loop);
        uncounted_ |= counted == nullptr && !isa<CXXForRangeStmt>(loop);
        varying_.clear();
        if (counted != nullptr && counted->getInc() != nullptr)
            forEachStatement(counted->getInc(), [&](const Stmt* part) { varying_.insert(namedVariable(part)); });
        varying_.erase(nullptr);
        body_ = isa<DoStmt>(loop) ? writtenChildren(loop).front() : writtenChildren(loop).back();
        forEachStatement(body_, [&](const Stmt* statement) { count(statement); });
    }

    [[nodiscard]] flags::Shape shape(int depth) const {
        const auto part = [](double some, double all) {
            return static_cast<int>(flags::kFullTrait * std::min(some / std::max(all, 1.0), 1.0));
        };
        constexpr double kDeepest = 3;
        constexpr double kLargestMagnitude = 7;
        flags::Shape shape{};
        shape[flags::Depth] = part(depth - 1, kDeepest - 1);
        shape[flags::Size] = part(std::log2(1 + operators_), kLargestMagnitude);
        shape[flags::Floating] = part(floating_, operators_);
        shape[flags::Narrow] = part(narrow_, floating_);
        shape[flags::Strided] = part(2 * strided_, elements_);
        shape[flags::Indirect] = part(2 * indirect_, elements_);
        for (const auto& [trait, present] :
             {std::pair(flags::Sums, sums_), std::pair(flags::SumsInto, sumsInto_), std::pair(flags::Stores, stores_),
              std::pair(flags::Branches, branches_), std::pair(flags::Calls, calls_),
              std::pair(flags::Divides, divides_), std::pair(flags::Uncounted, uncounted_)})
            shape[trait] = present ? flags::kFullTrait : 0;
        return shape;
    }

private:
    /// Whether it names the counter, or a variable that the body declares.
    [[nodiscard]] bool varies(const Stmt* expression) const {
        return anyStatement(expression, [&](const Stmt* part) {
            const VarDecl* variable = namedVariable(part);
            const Stmt* declaration = variable != nullptr ? index_.declaration(variable) : nullptr;
            return varying_.contains(variable) || (declaration != nullptr && index_.contains(body_, declaration));
        });
    }

    void count(const Stmt* statement) {
        branches_ |= isa<IfStmt, SwitchStmt, ConditionalOperator, OMPExecutableDirective>(statement);
        uncounted_ |= isa<BreakStmt>(statement) && !anyStatement(body_, [](auto* s) { return isa<SwitchStmt>(s); });
        if (const auto [array, subscript] = elementParts(statement); array != nullptr)
            countElement(cast<Expr>(statement), array, subscript);
        else if (const auto* binary = dyn_cast<BinaryOperator>(statement))
            countOperator(*binary);
        else
            calls_ |= isa<CallExpr>(statement);
    }

    void countElement(const Expr* element, const Expr* array, const Expr* subscript) {
        if (element->getType()->isArrayType() || element->getType()->isPointerType())
            return;
        const auto hasVarying = [&](std::initializer_list<BinaryOperatorKind> kinds) {
            return anyStatement(subscript, [&](const Stmt* part) {
                const auto* binary = dyn_cast<BinaryOperator>(part);
                return binary != nullptr && llvm::is_contained(kinds, binary->getOpcode()) && varies(binary);
            });
        };
        ++elements_;
        if (hasVarying({BO_Div, BO_Rem, BO_Xor}) ||
            anyStatement(subscript, [&](const Stmt* part) { return elementParts(part).first && varies(part); }))
            ++indirect_;
        else if (hasVarying({BO_Mul}) || (elementParts(array->IgnoreParenImpCasts()).first && varies(array)))
            ++strided_;
    }

    void countOperator(const BinaryOperator& binary) {
        const QualType type = binary.getRHS()->getType();
        if (binary.getOpcode() != BO_Assign) {
            ++operators_;
            floating_ += type->isFloatingType();
            narrow_ += type->isSpecificBuiltinType(BuiltinType::Float);
            divides_ |= type->isFloatingType() && llvm::is_contained({BO_Div, BO_DivAssign}, binary.getOpcode());
        }
        if (!binary.isAssignmentOp())
            return;
        const Expr* target = binary.getLHS();
        const bool inMemory = namedVariable(target) == nullptr;
        const bool updates = binary.isCompoundAssignmentOp() || anyStatement(binary.getRHS(), [&](const Stmt* part) {
                                 return isa<DeclRefExpr>(part) && namedVariable(part) == rootVariable(target);
                             });
        const bool sums = updates && type->isFloatingType() && !varies(target);
        stores_ |= inMemory;
        sums_ |= sums;
        sumsInto_ |= sums && inMemory;
    }

    const SyntaxIndex& index_;
    const Stmt* body_ = nullptr;
    llvm::SmallPtrSet<const VarDecl*, 4> varying_;
    int operators_ = 0, floating_ = 0, narrow_ = 0;
    int elements_ = 0, strided_ = 0, indirect_ = 0;
    bool sums_ = false, sumsInto_ = false, stores_ = false, branches_ = false, calls_ = false, divides_ = false;
    bool uncounted_ = false;
};

} // namespace

flags::Shape shapeOf(const SyntaxIndex& index, const Stmt* loop) {
    int deepest = 0;
    std::vector<const Stmt*> innermost;
    forEachStatement(loop, [&](const Stmt* statement) {
        if (!isLoop(statement))
            return;
        int depth = 1;
        for (const Stmt* outer = statement; outer != loop; outer = index.parent(outer))
            depth += isLoop(index.parent(outer)) ? 1 : 0;
        if (depth > deepest)
            innermost.clear();
        deepest = std::max(deepest, depth);
        if (depth == deepest)
            innermost.push_back(statement);
    });
    Census census(index);
    for (const Stmt* each : innermost)
        census.add(each);
    return census.shape(deepest);
}

} // namespace aira
