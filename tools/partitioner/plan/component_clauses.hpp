#pragma once

#include "plan/clauses.hpp"

#include <optional>

namespace aira {

/// `x[rows][columns]` in `reads`, `overwrites` or `updates`.
struct OperandClause {
    std::string access; ///< The clause's name.
    std::string name;
    std::vector<std::string> extents;
};

/// What the `#pragma aira component` or `variant` lines before one function or region say. Expressions are text.
struct ComponentClauses {
    std::string component;
    std::optional<std::string> device; ///< Of a variant: cpu, gpu or emu. Nothing for the component itself.
    std::string condition;
    std::optional<std::vector<std::string>> arguments;
    std::vector<OperandClause> operands;
    std::string work;
    std::vector<std::string> properties;
    std::string divided;
};

/// Whether a pragma is of this kind, and not one for readDirections().
bool speaksOfComponents(const Tokens& tokens);

/// Reads the tokens after `aira`, those of several lines joined. Returns what is wrong with them, or "".
std::string readComponentClauses(const Tokens& tokens, ComponentClauses& result);

} // namespace aira
