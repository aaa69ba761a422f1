#pragma once

#include "plan/component_plan.hpp"

#include <clang/AST/Decl.h>

namespace aira {

/// Fills in `plan`'s arguments and types from the variables that hold them, and matches them with its clauses.
/// Returns what is wrong, or "".
std::string planArguments(llvm::ArrayRef<const clang::VarDecl*> variables, ComponentPlan& plan);

/// What turns a `void*` or a number into `variable`'s type.
std::string castTo(const clang::VarDecl& variable);

} // namespace aira
