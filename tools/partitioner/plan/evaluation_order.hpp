#pragma once

#include "plan/effects.hpp"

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

    /// Between the operands of `statement` itself. It is quickest to ask about parents before their children.
    std::optional<Conflict> check(const clang::Stmt* statement);

private:
    struct Event {
        Effect effect;
        bool inCall = false;

        auto operator<=>(const Event&) const = default;
    };
    using Events = std::map<Event, const clang::Stmt*>; ///< With one of the parts that cause each.

    [[nodiscard]] llvm::SmallVector<const clang::Expr*> unorderedOperands(const clang::Stmt* statement) const;
    [[nodiscard]] bool keepsCallsInOrder(const clang::Stmt* statement) const;
    void gather(const clang::Stmt* expression);

    const clang::LangOptions& language_;
    bool rearranges_;
    Effects effects_;
    std::map<const clang::Stmt*, Events> events_; ///< Under each part of the expression at hand.
};

} // namespace aira
