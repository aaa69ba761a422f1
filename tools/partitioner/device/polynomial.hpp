#pragma once

#include "device/expressions.hpp"

#include <set>

namespace aira {

/// A product of atoms, by their numbers in ascending order.
using Monomial = std::vector<unsigned>;

/// A sum of monomials with integer coefficients, which stands for a value wherever all its guards are known.
struct Polynomial {
    std::map<Monomial, std::int64_t> terms;
    std::set<Expression> guards;

    static Polynomial constant(std::int64_t value) { return term({}, value); }
    static Polynomial atom(unsigned number) { return term({number}, 1); }
    static Polynomial term(Monomial monomial, std::int64_t coefficient);

    [[nodiscard]] std::int64_t constantTerm() const;
    [[nodiscard]] bool isConstant() const {
        return terms.empty() || (terms.size() == 1 && terms.begin()->first.empty());
    }

    /// {a, b} such that this is `a * atom + b`, and `b` is free of the atom.
    [[nodiscard]] std::pair<Polynomial, Polynomial> factor(unsigned atom) const;

    friend Polynomial operator+(Polynomial a, const Polynomial& b);
    friend Polynomial operator*(const Polynomial& a, const Polynomial& b);
    friend Polynomial operator-(const Polynomial& a, const Polynomial& b) { return a + constant(-1) * b; }
};

} // namespace aira
