/// The tokens of `#pragma aira` are refused, or give only names that are among them and expressions that stay inside
/// the brackets that they are put in.
#include "fuzz.hpp"
#include "plan/component_clauses.hpp"
#include "plan/directions.hpp"

#include <algorithm>
#include <iterator>
#include <sstream>

namespace {

aira::Tokens tokensOf(std::string_view bytes) {
    std::istringstream text{std::string(bytes)};
    return {std::istream_iterator<std::string>(text), {}};
}

bool isBalanced(const std::string& expression) {
    std::string open;
    for (const std::string& token : tokensOf(expression)) {
        if (token == "(" || token == "[")
            open += token;
        else if (token == ")" || token == "]") {
            if (!open.ends_with(token == ")" ? '(' : '['))
                return false;
            open.pop_back();
        }
    }
    return open.empty();
}

} // namespace

void fuzz(std::string_view bytes) {
    const aira::Tokens tokens = tokensOf(bytes);
    const auto isGiven = [&](const std::string& name) {
        return aira::isName(name) && std::ranges::count(tokens, name) > 0;
    };
    if (aira::Directions directions; aira::readDirections(tokens, directions).empty()) {
        REQUIRE(tokens.back() == ")");
        for (const auto& names :
             {directions.scratch, directions.discard, directions.interface.value_or(directions.scratch)})
            REQUIRE(std::ranges::all_of(names, isGiven));
    }
    if (aira::ComponentClauses clauses; aira::readComponentClauses(tokens, clauses).empty()) {
        REQUIRE(isGiven(clauses.component) && isBalanced(clauses.work) && isBalanced(clauses.condition));
        REQUIRE(std::ranges::all_of(clauses.properties, isBalanced));
        for (const aira::OperandClause& operand : clauses.operands)
            REQUIRE(isGiven(operand.name) && std::ranges::all_of(operand.extents, isBalanced));
    }
}
