#pragma once

#include "plan/effects.hpp"

#include <llvm/ADT/DenseSet.h>

namespace aira {

/// Finds expressions such as `point(next(&seed), next(&seed))` and `seed + next(&seed)`, in which one operand changes
/// what another uses.
///
/// The language leaves their order open, but the program has only ever seen GCC's. Clang goes left to right. GCC takes
/// arguments right to left, reads plain variables last, and turns some operators round as it simplifies them.
class OrderChecker {
public:
    /// `rearranges` says that GCC may treat floating-point arithmetic as algebra.
    OrderChecker(const clang::LangOptions& language, bool rearranges) : language_(language), rearranges_(rearranges) {}

    struct Conflict {
        const clang::Stmt* change;
        Place place;
    };

    /// Between the operands of `statement` itself.
    std::optional<Conflict> check(const clang::Stmt* statement);

private:
    [[nodiscard]] llvm::SmallVector<const clang::Expr*> unorderedOperands(const clang::Stmt* statement) const;
    [[nodiscard]] bool keepsCallsInOrder(const clang::Stmt* statement) const;
    bool changesAnything(const clang::Expr* operand);

    const clang::LangOptions& language_;
    bool rearranges_;
    Effects effects_;
    llvm::DenseSet<const clang::Stmt*> harmless_; ///< With all that is under them.
};

} // namespace aira
