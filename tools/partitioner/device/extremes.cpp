// The part of Ranges that finds the least and the greatest value of a polynomial, by eliminating its atoms in turn.

#include "device/ranges.hpp"

namespace aira {

using namespace llvm;

namespace {

/// Either bound holds, so one that is known will do.
Expression tighterOf(Expressions& e, Expression a, Expression b, bool highest) {
    return e.orElse(highest ? e.min(a, b) : e.max(a, b), e.orElse(a, b));
}

} // namespace

Expression Ranges::extreme(const Polynomial& value, bool highest) {
    unsigned budget = 256;
    spareBudget_ = 2 * budget;
    return eliminate(value, highest, budget);
}

Expression Ranges::eliminate(const Polynomial& value, bool highest, unsigned& budget) {
    Expressions& e = expressions_;
    if (budget == 0 || value.guards.contains(kUnknown))
        return kUnknown;
    --budget;
    std::optional<unsigned> last;
    for (const auto& [monomial, coefficient] : value.terms)
        for (const unsigned atom : monomial)
            if (!isParameter(atom))
                last = std::max(last.value_or(0), atom);
    if (!last) {
        // The guards go first and the constant last, so that related bounds share most of their expressions.
        Expression sum = e.constant(0);
        for (const Expression guard : value.guards)
            sum = e.guarded(sum, guard);
        for (const auto& [monomial, coefficient] : reverse(value.terms)) {
            Expression product = e.constant(1);
            for (const unsigned atom : monomial)
                product = e.multiply(product, atoms_[atom].expression);
            sum = e.add(sum, e.times(product, coefficient));
        }
        return sum;
    }

    const Expression plain = eliminateByBounds(value, *last, highest, budget);
    const Derivation& how = atoms_[*last].derivation;
    const auto [slope, rest] = value.factor(*last);
    const bool isQuotient = how.kind == Derivation::Kind::Quotient;
    const bool hasOneSign = isQuotient ? slope.isConstant() : slope.terms.size() == 1 && isInvariant(slope);
    if (!hasOneSign || none_of(how.choices, [&](const Choice& one) { return areRelated(one.value, rest); }))
        return plain;
    return tighterOf(e, plain,
                     isQuotient ? eliminateQuotients(value, *last, highest, spareBudget_)
                                : eliminateByChoices(value, *last, highest, spareBudget_),
                     highest);
}

Expression Ranges::eliminateByBounds(const Polynomial& value, unsigned last, bool highest, unsigned& budget) {
    Expressions& e = expressions_;
    const auto [slope, rest] = value.factor(last);
    const Atom& atom = atoms_[last];
    if (!slope.factor(last).first.terms.empty())
        return kUnknown;
    if (slope.isConstant()) {
        const std::optional<Polynomial>& end = (slope.constantTerm() > 0) == highest ? atom.upper : atom.lower;
        return end ? eliminate(rest + slope * *end, highest, budget) : kUnknown;
    }
    if (!atom.lower || !atom.upper)
        return kUnknown;
    const bool separable = isInvariant(slope) && isInvariant(*atom.lower) && isInvariant(*atom.upper);
    const Polynomial common = separable ? Polynomial() : rest;
    const Expression a = eliminate(common + slope * *atom.lower, highest, budget);
    const Expression b = eliminate(common + slope * *atom.upper, highest, budget);
    const Expression best = highest ? e.max(a, b) : e.min(a, b);
    return separable ? e.add(best, eliminate(rest, highest, budget)) : best;
}

Expression Ranges::eliminateByChoices(const Polynomial& value, unsigned last, bool highest, unsigned& budget) {
    Expressions& e = expressions_;
    const Derivation& how = atoms_[last].derivation;
    const auto [slope, rest] = value.factor(last);
    // The slope may have a row's length in it, which each launch checks is not negative.
    const auto& [factors, scale] = *slope.terms.begin();
    const bool rises = (scale > 0) == highest;
    const bool eachBounds = how.kind == (rises ? Derivation::Kind::Least : Derivation::Kind::Greatest);
    std::optional<Expression> bound;
    for (const Choice& choice : how.choices) {
        Polynomial chosen = rest + slope * choice.value;
        for (const auto& [monomial, coefficient] : choice.zero.terms)
            if (monomial.size() == 1 && !isParameter(monomial[0]) && std::abs(coefficient) == 1 &&
                !choice.zero.guards.contains(kUnknown))
                chosen = chosen - chosen.factor(monomial[0]).first * choice.zero * Polynomial::constant(coefficient);
        const Expression end = eliminate(chosen, highest, budget);
        bound = !bound       ? end
                : eachBounds ? tighterOf(e, *bound, end, highest)
                : highest    ? e.max(*bound, end)
                             : e.min(*bound, end);
    }
    if (!bound || factors.empty())
        return bound.value_or(kUnknown);
    return e.guarded(*bound, e.within(eliminate(Polynomial::term(factors, 1), false, budget), 0, INT64_MAX));
}

/// Two quotients by one divisor differ by the quotient of their dividends' difference, give or take one.
Expression Ranges::eliminateQuotients(const Polynomial& value, unsigned last, bool highest, unsigned& budget) {
    Expressions& e = expressions_;
    const Derivation& how = atoms_[last].derivation;
    const std::int64_t slope = value.factor(last).first.constantTerm();
    for (const auto& [monomial, coefficient] : value.terms) {
        if (monomial.size() != 1 || std::abs(slope) != 1 || coefficient != -slope)
            continue;
        const Derivation& other = atoms_[monomial[0]].derivation;
        if (other.kind != Derivation::Kind::Quotient || other.divisor != how.divisor)
            continue;
        const Polynomial sign = Polynomial::constant(slope);
        const Expression apart = eliminate(sign * (how.choices[0].value - other.choices[0].value), highest, budget);
        const Polynomial rest = value - sign * (Polynomial::atom(last) - Polynomial::atom(monomial[0]));
        return e.add(e.plus(e.divide(apart, how.divisor), highest ? 1 : -1), eliminate(rest, highest, budget));
    }
    return kUnknown;
}

bool Ranges::areRelated(const Polynomial& a, const Polynomial& b) const {
    std::set<unsigned> inFirst;
    std::set<unsigned> inSecond;
    addVarying(a, inFirst);
    addVarying(b, inSecond);
    return any_of(inFirst, [&](unsigned atom) { return inSecond.contains(atom); });
}

void Ranges::addVarying(const Polynomial& value, std::set<unsigned>& atoms) const {
    for (const auto& [monomial, coefficient] : value.terms)
        for (const unsigned atom : monomial)
            if (!isParameter(atom) && atoms.insert(atom).second)
                for (const Choice& choice : atoms_[atom].derivation.choices)
                    addVarying(choice.value, atoms);
}

} // namespace aira
