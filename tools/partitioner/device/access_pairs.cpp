// Two accesses meet where the difference of their addresses is smaller than their sizes. That difference is a
// polynomial in which each access has its own copy of the loop counters. There are three ways to rule a meeting out:
//
//   apart   the difference never comes near zero, as between a[i][k] and a[i][j] for j > k;
//   stride  both step by the same stride with the shared loop, and all else moves them by less, as in a[j][k];
//   modulo  either of those holds after dropping the multiples of a row length, as in a[k][j], provided that what
//           is left stays within one row.
//
// Sizes and strides are seldom constants, so the outcome is a condition that each launch checks.

#include "device/access_pairs.hpp"

#include <cmath>

namespace aira {

using namespace llvm;

namespace {

constexpr size_t kMaxRowLengths = 4;

struct Sizes {
    std::int64_t typical, slope;
    bool blocked; ///< Iterations stand for blocks, so there are far fewer of them than elements in a row.
};
/// The first is for arrays of a fixed size, of which a run uses a part.
constexpr std::array<Sizes, 6> kEverydaySizes{
    {{32, 0, false}, {1000, 0, false}, {1000, 4, false}, {1000, -4, false}, {30'000, 130, true}, {30'000, -130, true}}};

Polynomial withoutMultiples(Polynomial value, const Monomial& factors, std::int64_t coefficient) {
    std::erase_if(value.terms, [&](const auto& term) {
        return term.second % coefficient == 0 && std::ranges::includes(term.first, factors);
    });
    if (factors.empty() && value.constantTerm() != 0) {
        const std::int64_t rows =
            std::llround(static_cast<double>(value.constantTerm()) / static_cast<double>(coefficient));
        value = value - Polynomial::constant(rows * coefficient);
    }
    return value;
}

} // namespace

Expression AccessPairs::run(const Shared& a, const Shared& b, const Loop* scope) {
    const Ranges::Copy first{1, scope};
    const Ranges::Copy second{2, scope};
    const Polynomial difference =
        ranges_.offsetOf(a.access.pointer(), first) - ranges_.offsetOf(b.access.pointer(), second);
    sizeA_ = ranges_.upper(ranges_.valueOf(a.access.length, first));
    sizeB_ = ranges_.upper(ranges_.valueOf(b.access.length, second));
    counters_.reset();
    if (a.loop != nullptr && b.loop != nullptr)
        counters_ = {ranges_.counterOf(a.loop, first), ranges_.counterOf(b.loop, second)};
    pivots_ = (staysPut(b, second) && walksFar(a, first)) || (staysPut(a, first) && walksFar(b, second));
    const auto [entry, added] =
        done_.try_emplace({difference.terms, difference.guards, sizeA_, sizeB_, counters_, pivots_}, kUnknown);
    if (!added)
        return entry->second;

    Proof proof = direct(difference);
    Expression condition = plausible(proof.condition);
    for (const auto& [factors, coefficient] : rowLengths(difference)) {
        // Everyday sizes say little of being apart, which may rest on a lower bound that they make large.
        if (e_.constantValue(condition) > 0 || (proof.byStride && sizesThatMeet(condition) == kEverydaySizes.size()))
            break;
        const Polynomial rest = withoutMultiples(difference, factors, coefficient);
        proof = direct(rest);
        const Expression another =
            plausible(e_.both(fitsWithin(rest, Polynomial::term(factors, coefficient)), proof.condition));
        condition = condition == kUnknown ? another : e_.either(condition, another);
    }
    return entry->second = condition;
}

bool AccessPairs::staysPut(const Shared& shared, Ranges::Copy copy) {
    return shared.loop == nullptr || ranges_.strideOf(shared.access.pointer(), shared.loop, copy).terms.empty();
}

bool AccessPairs::walksFar(const Shared& shared, Ranges::Copy copy) {
    constexpr std::int64_t kBlockTrips = 64;
    if (staysPut(shared, copy))
        return false;
    const Expression trips = ranges_.tripsOf(shared.loop);
    return trips == kUnknown || sizesThatMeet(e_.atMost(e_.constant(kBlockTrips + 1), trips)) > 0;
}

/// Whether the accesses, `distance` apart, cannot meet once either is moved by a multiple of `period`.
Expression AccessPairs::fitsWithin(const Polynomial& distance, const Polynomial& period) {
    const Expression room = e_.max(ranges_.upper(period), ranges_.upper(Polynomial() - period));
    return e_.both(e_.atMost(e_.add(ranges_.upper(distance), sizeA_), room),
                   e_.atMost(e_.subtract(sizeB_, ranges_.lower(distance)), room));
}

AccessPairs::Proof AccessPairs::direct(const Polynomial& difference) {
    if (counters_) {
        const auto [strideA, withoutA] = difference.factor(counters_->first);
        const auto [strideB, rest] = withoutA.factor(counters_->second);
        if (!strideA.terms.empty() && (strideA + strideB).terms.empty() && ranges_.isInvariant(strideA))
            if (const Expression strided = plausible(fitsWithin(rest, strideA)); strided != kUnknown)
                return {strided, true};
    }
    const auto likely = [&](Expression apart) {
        return sizesThatMeet(apart) > (pivots_ ? kEverydaySizes.size() * 2 / 3 : 0) ? apart : kUnknown;
    };
    return {e_.either(likely(e_.atMost(sizeB_, ranges_.lower(difference))),
                      likely(e_.atMost(e_.add(ranges_.upper(difference), sizeA_), e_.constant(0))))};
}

/// The strides in `difference` that might be the length of a row or plane, shortest first.
std::vector<AccessPairs::Term> AccessPairs::rowLengths(const Polynomial& difference) {
    std::set<std::tuple<size_t, std::int64_t, Monomial>> found;
    for (const auto& [monomial, coefficient] : difference.terms) {
        Monomial factors = monomial;
        llvm::erase_if(factors, [&](unsigned atom) { return !ranges_.isParameter(atom); });
        if (!factors.empty() || std::abs(coefficient) >= 16)
            found.emplace(factors.size(), std::abs(coefficient), factors);
        // In an array of fixed size, a parameter may as well be the number of a row as a part of its length.
        if (std::abs(coefficient) >= 256)
            found.emplace(0, std::abs(coefficient), Monomial());
    }
    std::vector<Term> lengths;
    for (const auto& [degree, coefficient, factors] : found)
        if (lengths.size() < kMaxRowLengths)
            lengths.emplace_back(factors, coefficient);
    return lengths;
}

/// `condition`, unless it fails for all of a few everyday sizes. The recurrence a[j] = a[j - 1] is parallel when
/// it has one trip, but a variant for that would only stand in the way of a useful one.
Expression AccessPairs::plausible(Expression condition) {
    return sizesThatMeet(condition) > 0 ? condition : kUnknown;
}

size_t AccessPairs::sizesThatMeet(Expression condition) {
    constexpr std::int64_t kBlocks = 16;
    return count_if(kEverydaySizes, [&](const Sizes& sizes) {
        const auto guess = [&](Expression leaf) {
            return sizes.blocked && is_contained(counts_, leaf) ? kBlocks : sizes.typical + sizes.slope * (leaf % 200);
        };
        return condition != kUnknown && e_.evaluate(condition, guess) > 0;
    });
}

} // namespace aira
