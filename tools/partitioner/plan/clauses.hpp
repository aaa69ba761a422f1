#pragma once

#include <string>
#include <vector>

namespace aira {

using Tokens = std::vector<std::string>;

/// `name(item, item)` in a `#pragma aira`.
struct Clause {
    std::string name;
    std::vector<Tokens> items; ///< None is empty, and each one's brackets match.
};

/// Takes apart the tokens after `aira`, whose clauses must be among `known`. Returns what is wrong with them, or "".
std::string readClauses(const Tokens& tokens, const std::vector<std::string>& known, std::vector<Clause>& clauses);

/// The items of a clause that lists names. Returns what is wrong with them, or "".
std::string readNames(const Clause& clause, std::vector<std::string>& names);

bool isName(const std::string& token);

} // namespace aira
