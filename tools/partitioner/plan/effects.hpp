#pragma once

#include <clang/AST/Expr.h>

#include <map>
#include <optional>
#include <set>
#include <vector>

namespace aira {

/// Memory as the source names it, such as `(*this).state` or `*grid->cells`. The elements of an array count as one.
///
/// References and local pointers are followed to what they were initialised with. Other aliases are not seen.
struct Place {
    const clang::VarDecl* root = nullptr;       ///< Null for `*this`.
    std::vector<const clang::FieldDecl*> steps; ///< Null for a step through a pointer.

    auto operator<=>(const Place&) const = default;

    [[nodiscard]] bool isBehindPointer() const { return llvm::is_contained(steps, nullptr); }
    [[nodiscard]] bool overlaps(const Place& other) const;
    [[nodiscard]] std::string name() const;
};

struct Effect {
    Place place;
    bool writes = false;
    bool guessed = false; ///< From the parameters of a function that is defined in another file.

    auto operator<=>(const Effect&) const = default;
};

/// Works out what expressions read and write, in the functions that they call too.
class Effects {
public:
    /// Those of `statement` itself, without its children's.
    std::set<Effect> of(const clang::Stmt* statement);

    /// Calls `visit` on what runs when `root` does: not on the bodies of lambdas, or on the operand of `sizeof`.
    static void forEachEvaluated(const clang::Stmt* root, llvm::function_ref<void(const clang::Stmt*)> visit);
    /// The same for a function's body, and a constructor's initialisers.
    static void forEachEvaluated(const clang::FunctionDecl& definition,
                                 llvm::function_ref<void(const clang::Stmt*)> visit);

private:
    /// What its caller can notice, in terms of its parameters, `this`, and variables from outside it.
    const std::set<Effect>& ofFunction(const clang::FunctionDecl& definition);

    std::map<const clang::FunctionDecl*, std::set<Effect>> functions_;
    unsigned depth_ = 0;
};

} // namespace aira
