#pragma once

#include "device/dependence.hpp"

namespace aira {

/// Finds the condition under which two accesses from one base cannot meet in different threads.
class AccessPairs {
public:
    AccessPairs(Kernel& kernel, Ranges& ranges) : e_(kernel.expressions), counts_(kernel.counts), ranges_(ranges) {}

    /// kUnknown where none can be expected to hold. `scope` is as in Ranges::Copy.
    Expression run(const Shared& a, const Shared& b, const llvm::Loop* scope);

private:
    using Term = std::pair<Monomial, std::int64_t>;
    struct Proof {
        Expression condition = kUnknown;
        bool byStride = false;
    };

    bool staysPut(const Shared& shared, Ranges::Copy copy);
    bool walksFar(const Shared& shared, Ranges::Copy copy);
    Expression fitsWithin(const Polynomial& distance, const Polynomial& period);
    Proof direct(const Polynomial& difference);
    std::vector<Term> rowLengths(const Polynomial& difference);
    Expression plausible(Expression condition);
    size_t sizesThatMeet(Expression condition);

    using Counters = std::optional<std::pair<unsigned, unsigned>>;
    Expressions& e_;
    llvm::ArrayRef<Expression> counts_;
    Ranges& ranges_;
    Expression sizeA_ = kUnknown;
    Expression sizeB_ = kUnknown;
    Counters counters_;
    /// One walks a row and the other stays, probably in that row, though nothing shows it. Lanes can allow for that.
    bool pivots_ = false;
    std::map<std::tuple<std::map<Monomial, std::int64_t>, std::set<Expression>, Expression, Expression, Counters, bool>,
             Expression>
        done_;
};

} // namespace aira
