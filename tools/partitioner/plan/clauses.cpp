#include "plan/clauses.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

namespace aira {
namespace {

constexpr std::size_t kMostTokens = 10000;

std::string inWords(const std::vector<std::string>& names) {
    std::string text;
    for (const std::string& name : names)
        text += (text.empty() ? "" : &name == &names.back() ? " and " : ", ") + name;
    return text;
}

/// Leaves `token`, which starts on the opening parenthesis, on the closing one.
std::string readItems(Tokens::const_iterator& token, Tokens::const_iterator end, Clause& clause) {
    std::string closers = ")";
    for (Tokens item; ++token != end;) {
        if (*token == "(" || *token == "[") {
            closers += *token == "(" ? ')' : ']';
        } else if (*token == ")" || *token == "]") {
            if (token->front() != closers.back())
                break;
            closers.pop_back();
        }
        if (!closers.empty() && (closers.size() > 1 || *token != ","))
            item.push_back(*token);
        else if (!item.empty())
            clause.items.push_back(std::exchange(item, {}));
        if (closers.empty())
            return {};
    }
    return std::string("expected '") + closers.back() + "' " + (closers.size() > 1 ? "in" : "to close") + " '" +
           clause.name + "'";
}

} // namespace

bool isName(const std::string& token) {
    const auto isInName = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '$' || c >= 0x80; };
    return std::ranges::all_of(token, isInName) && std::isdigit(static_cast<unsigned char>(token.front())) == 0;
}

std::string readClauses(const Tokens& tokens, const std::vector<std::string>& known, std::vector<Clause>& clauses) {
    if (tokens.empty())
        return "expected a clause, such as devices(cpu)";
    if (tokens.size() > kMostTokens)
        return "more than the limit of " + std::to_string(kMostTokens) + " tokens";
    for (auto token = tokens.begin(); token != tokens.end(); ++token) {
        Clause& clause = clauses.emplace_back(Clause{*token++, {}});
        if (std::ranges::find(known, clause.name) == known.end())
            return "unknown clause '" + clause.name + "'; the clauses here are " + inWords(known);
        if (token == tokens.end() || *token != "(")
            return "expected '(' after '" + clause.name + "'";
        if (std::string problem = readItems(token, tokens.end(), clause); !problem.empty())
            return problem;
    }
    return {};
}

std::string readNames(const Clause& clause, std::vector<std::string>& names) {
    for (const Tokens& item : clause.items) {
        if (!isName(item.front()))
            return "expected a name in '" + clause.name + "', not '" + item.front() + "'";
        if (item.size() > 1)
            return "expected ',' or ')' after '" + item.front() + "'";
        names.push_back(item.front());
    }
    return {};
}

} // namespace aira
