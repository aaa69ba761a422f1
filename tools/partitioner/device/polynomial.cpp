#include "device/polynomial.hpp"

#include <algorithm>

namespace aira {
namespace {

/// A coefficient that overflows makes the polynomial stand for nothing.
void addTerm(Polynomial& sum, const Monomial& monomial, std::int64_t a, std::int64_t b) {
    std::int64_t& coefficient = sum.terms[monomial];
    if (__builtin_mul_overflow(a, b, &a) || __builtin_add_overflow(coefficient, a, &coefficient))
        sum.guards.insert(kUnknown);
    if (coefficient == 0)
        sum.terms.erase(monomial);
}

} // namespace

Polynomial Polynomial::term(Monomial monomial, std::int64_t coefficient) {
    Polynomial result;
    if (coefficient != 0)
        result.terms[std::move(monomial)] = coefficient;
    return result;
}

std::int64_t Polynomial::constantTerm() const {
    return terms.contains({}) ? terms.at({}) : 0;
}

std::pair<Polynomial, Polynomial> Polynomial::factor(unsigned atom) const {
    std::pair<Polynomial, Polynomial> parts;
    parts.second.guards = guards;
    for (const auto& [monomial, coefficient] : terms) {
        Monomial rest = monomial;
        const auto found = std::ranges::find(rest, atom);
        const bool present = found != rest.end();
        if (present)
            rest.erase(found);
        (present ? parts.first : parts.second).terms[rest] = coefficient;
    }
    return parts;
}

Polynomial operator+(Polynomial a, const Polynomial& b) {
    for (const auto& [monomial, coefficient] : b.terms)
        addTerm(a, monomial, coefficient, 1);
    a.guards.insert(b.guards.begin(), b.guards.end());
    return a;
}

Polynomial operator*(const Polynomial& a, const Polynomial& b) {
    Polynomial product;
    product.guards = a.guards;
    product.guards.insert(b.guards.begin(), b.guards.end());
    for (const auto& [left, leftCoefficient] : a.terms)
        for (const auto& [right, rightCoefficient] : b.terms) {
            Monomial monomial;
            std::ranges::merge(left, right, std::back_inserter(monomial));
            addTerm(product, monomial, leftCoefficient, rightCoefficient);
        }
    return product;
}

} // namespace aira
