#pragma once

#include "plan/component_clauses.hpp"
#include "plan/site.hpp"

namespace aira {

/// One argument of a component's calls.
struct ComponentArgument {
    enum class Kind : std::uint8_t { Integer, Real, Pointer };

    Kind kind = Kind::Integer;
    std::string name;
    std::string cast;       ///< What makes it the parameter's type again; empty where C does that by itself.
    bool byAddress = false; ///< A region's variable that is an operand itself.
    bool isArray = false;   ///< One whose size is known, and not a pointer.
    unsigned depth = 0;     ///< How many subscripts it takes to reach an element; 0 for a `void*`.
    std::optional<OperandClause> operand;
    bool divided = false;
};

/// A function or region under `#pragma aira component`, or a function under `#pragma aira variant`.
struct ComponentPlan {
    ComponentClauses clauses;
    std::vector<ComponentArgument> arguments;
    std::string types;      ///< Of the arguments, in parentheses; the same in C and C++, and without qualifiers.
    std::string function;   ///< Its qualified name; empty for a region.
    std::string parameters; ///< Their text, where a variant has a condition.
    std::string streamCast;
    std::string atPragma; ///< The `#line` of the pragma, which is where errors in its expressions belong.

    /// A place at which text is inserted, and the `#line` that must follow it.
    struct Gap {
        unsigned offset = 0;
        std::string resume;
    };
    Gap before; ///< The function's declaration.
    Gap open;   ///< Before the marked code.
    Gap close;  ///< After it.
    Gap after;  ///< The function's declaration.
};

} // namespace aira
