#include "plan/component_clauses.hpp"

#include <aira/component.h>
#include <llvm/ADT/STLExtras.h>

#include <set>

namespace aira {
namespace {

const std::vector<std::string> kOfComponents{"component", "arguments", "reads",      "overwrites",
                                             "updates",   "work",      "properties", "divide"};
const std::vector<std::string> kOfVariants{"variant", "when"};

std::string spelled(const Tokens& tokens) {
    std::string text;
    for (const std::string& token : tokens)
        text += (text.empty() ? "" : " ") + token;
    return text;
}

std::string readOperand(const std::string& access, const Tokens& item, ComponentClauses& result) {
    std::string wrong =
        "'" + access + "' takes operands such as x, x[n] or x[rows][columns], not '" + spelled(item) + "'";
    if (!isName(item.front()))
        return wrong;
    if (llvm::any_of(result.operands, [&](const OperandClause& other) { return other.name == item.front(); }))
        return "the operand '" + item.front() + "' is named twice; 'updates' both reads and writes";
    OperandClause& operand = result.operands.emplace_back(OperandClause{access, item.front(), {}});
    Tokens extent;
    int depth = 0;
    for (const std::string& token : llvm::drop_begin(item)) {
        depth -= token == "]" ? 1 : 0;
        if (depth > 0)
            extent.push_back(token);
        else if (token == "]" && !extent.empty())
            operand.extents.push_back(spelled(std::exchange(extent, {})));
        else if (token != "[")
            return wrong;
        depth += token == "[" ? 1 : 0;
    }
    return {};
}

std::string readNamingClause(const Clause& clause, ComponentClauses& result) {
    std::vector<std::string> names;
    if (std::string problem = readNames(clause, names); !problem.empty())
        return problem;
    if (clause.name == "arguments") {
        result.arguments = names;
    } else if (clause.name == "variant") {
        if (names.empty() || names.size() > 2)
            return "'variant' takes a component's name, and optionally a device";
        result.component = names.front();
        result.device = names.size() > 1 ? names.back() : "cpu";
        if (!llvm::is_contained({"cpu", "gpu", "emu"}, *result.device))
            return "unknown device '" + *result.device + "'; a variant's are cpu, gpu and emu";
    } else if (names.size() != 1) {
        return "'" + clause.name + "' takes one name";
    } else {
        (clause.name == "component" ? result.component : result.divided) = names.front();
    }
    return {};
}

std::string readComponentClause(const Clause& clause, ComponentClauses& result) {
    if (clause.name == "work" || clause.name == "when") {
        if (clause.items.size() != 1)
            return "'" + clause.name + "' takes one expression";
        (clause.name == "work" ? result.work : result.condition) = spelled(clause.items.front());
        return {};
    }
    if (clause.name == "properties") {
        llvm::transform(clause.items, std::back_inserter(result.properties), spelled);
        return result.properties.size() <= AIRA_MAX_PROPERTIES
                   ? ""
                   : "more than the limit of " + std::to_string(AIRA_MAX_PROPERTIES) + " properties";
    }
    return readNamingClause(clause, result);
}

} // namespace

bool speaksOfComponents(const Tokens& tokens) {
    return !tokens.empty() &&
           (llvm::is_contained(kOfComponents, tokens.front()) || llvm::is_contained(kOfVariants, tokens.front()));
}

std::string readComponentClauses(const Tokens& tokens, ComponentClauses& result) {
    if (tokens.empty() || (tokens.front() != "component" && tokens.front() != "variant"))
        return "expected component(NAME) or variant(NAME) first";
    std::vector<Clause> clauses;
    std::string problem = readClauses(tokens, tokens.front() == "variant" ? kOfVariants : kOfComponents, clauses);
    std::set<std::string> seen;
    for (auto clause = clauses.begin(); clause != clauses.end() && problem.empty(); ++clause) {
        if (llvm::is_contained({"reads", "overwrites", "updates"}, clause->name))
            for (auto item = clause->items.begin(); item != clause->items.end() && problem.empty(); ++item)
                problem = readOperand(clause->name, *item, result);
        else if (seen.insert(clause->name).second)
            problem = readComponentClause(*clause, result);
        else
            problem = "'" + clause->name + "' is given twice";
    }
    return problem;
}

} // namespace aira
