#include "plan/serial_touches.hpp"

#include "kernel/syntax_index.hpp"
#include "plan/directive_reach.hpp"
#include "plan/variable_uses.hpp"

#include <clang/AST/ExprCXX.h>

namespace aira {

using namespace clang;

namespace {

/// A variable, or a field of whatever object.
using Array = const ValueDecl*;
using Arguments = llvm::SmallDenseMap<Array, Array>;

/// The array that `expression` lies in or points into; null if there is no telling.
Array arrayOf(const Expr* expression, const Arguments& arguments) {
    Array found = nullptr;
    while (expression != nullptr) {
        expression = expression->IgnoreParenCasts();
        if (const Expr* base = subscripted(expression)) {
            found = nullptr;
            expression = base;
        } else if (const auto* member = dyn_cast<MemberExpr>(expression)) {
            found = found != nullptr ? found : member->getMemberDecl();
            expression = member->getBase();
        } else if (const auto* unary = dyn_cast<UnaryOperator>(expression)) {
            expression = unary->getSubExpr();
        } else if (const auto* sum = dyn_cast<BinaryOperator>(expression); sum && sum->isAdditiveOp()) {
            expression = sum->getLHS();
        } else {
            const VarDecl* variable = namedVariable(expression);
            if (found != nullptr || variable == nullptr)
                return found;
            const auto argument = arguments.find(variable);
            return argument != arguments.end() ? argument->second : variable->getCanonicalDecl();
        }
    }
    return found;
}

class TouchFinder {
public:
    explicit TouchFinder(DirectiveReach& launches) : launches_(launches) {}

    aira_touch run(const Stmt* body) {
        const Arguments none;
        walk(body, {&none});
        aira_touch most = AIRA_TOUCH_NONE;
        for (const Touch& touch : touches_) {
            if (const auto use = kernelsWrite_.find(touch.array);
                use != kernelsWrite_.end() && (use->second || touch.writes))
                most = std::max(most, touch.extent);
        }
        return most;
    }

private:
    struct Touch {
        Array array;
        bool writes;
        aira_touch extent;
    };

    struct Place {
        const Arguments* arguments;
        aira_touch extent = AIRA_TOUCH_ELEMENT; ///< None where a trip may not come.
        bool inKernel = false;
        bool isWritten = false;
        int calls = 0;

        [[nodiscard]] Place written(bool written) const {
            Place place = *this;
            place.isWritten = written;
            return place;
        }
        [[nodiscard]] Place reaching(aira_touch further) const {
            Place place = written(false);
            place.extent = extent != AIRA_TOUCH_NONE ? further : extent;
            return place;
        }
    };

    void note(const Expr* expression, Place place) {
        const Array array = arrayOf(expression, *place.arguments);
        if (array != nullptr && place.inKernel)
            kernelsWrite_[array] |= place.isWritten;
        else if (array != nullptr)
            touches_.push_back({array, place.isWritten, place.extent});
    }

    void follow(const CallExpr& call, Place place) {
        constexpr int kDeepest = 4;
        const std::string name = calleeName(&call);
        if ((name == "memcpy" || name == "memmove" || name == "memset") && call.getNumArgs() == 3) {
            note(call.getArg(0), place.reaching(AIRA_TOUCH_SWEEP).written(true));
            if (name != "memset")
                note(call.getArg(1), place.reaching(AIRA_TOUCH_SWEEP));
            return;
        }
        const FunctionDecl* callee = launches_.definitionOf(call.getDirectCallee());
        if (callee == nullptr || isa<CXXOperatorCallExpr>(call) || place.calls == kDeepest)
            return;
        Arguments arguments;
        for (const auto [parameter, argument] : llvm::zip(callee->parameters(), call.arguments()))
            arguments[parameter] = arrayOf(argument, *place.arguments);
        place.arguments = &arguments;
        ++place.calls;
        walk(callee->getBody(), place.written(false));
    }

    /// Where the `index`th child of `code` stands.
    Place inside(const Stmt* code, size_t index, Place place) {
        const auto* binary = dyn_cast<BinaryOperator>(code);
        const auto* unary = dyn_cast<UnaryOperator>(code);
        if (isa<ParenExpr, MemberExpr>(code))
            return place;
        if ((binary && binary->isAssignmentOp()) || (unary && unary->isIncrementDecrementOp()))
            return place.written(index == 0);
        if (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(code) && !place.inKernel)
            return place.reaching(launches_.from(code) ? AIRA_TOUCH_NONE : AIRA_TOUCH_SWEEP);
        const bool branches = isa<IfStmt, SwitchStmt, ConditionalOperator>(code) || (binary && binary->isLogicalOp());
        if ((branches && index > 0) || isa<LambdaExpr, UnaryExprOrTypeTraitExpr>(code) ||
            (unary && unary->getOpcode() == UO_AddrOf))
            return place.reaching(AIRA_TOUCH_NONE);
        if (const auto* directive = dyn_cast<OMPExecutableDirective>(code))
            place.inKernel = place.inKernel || isOpenMPLoopDirective(directive->getDirectiveKind());
        return place.written(false);
    }

    void walk(const Stmt* code, Place place) {
        if (--statementsLeft_ < 0)
            return;
        // A row's address is read from a table that kernels seldom write.
        if (const auto* element = dyn_cast<Expr>(code); element != nullptr && subscripted(element) != nullptr) {
            if (!element->getType()->isPointerType() && !element->getType()->isArrayType())
                note(element, place);
        } else if (const auto* call = dyn_cast<CallExpr>(code)) {
            follow(*call, place);
        }
        for (const auto [index, child] : llvm::enumerate(writtenChildren(code)))
            walk(child, inside(code, index, place));
    }

    DirectiveReach& launches_;
    llvm::DenseMap<Array, bool> kernelsWrite_; ///< For each array that kernels use.
    std::vector<Touch> touches_;
    int statementsLeft_ = 200'000; ///< Calls that fan out could take any time.
};

} // namespace

aira_touch findSerialTouches(DirectiveReach& launches, const Stmt* body) {
    return TouchFinder(launches).run(body);
}

} // namespace aira
