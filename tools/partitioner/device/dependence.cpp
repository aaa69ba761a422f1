// Two accesses meet where the difference of their addresses is smaller than their sizes. That difference is a
// polynomial in which each access has its own copy of the loop counters. There are three ways to rule a meeting out:
//
//   apart   the difference never comes near zero, as between a[i][k] and a[i][j] for j > k;
//   stride  both step by the same stride with the shared loop, and all else moves them by less, as in a[j][k];
//   modulo  either of those holds after dropping the multiples of a row length, as in a[k][j], provided that what
//           is left stays within one row.
//
// Sizes and strides are seldom constants, so the outcome is a condition that each launch checks.

#include "device/dependence.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>

#include <cmath>

namespace aira {

using namespace llvm;

namespace {

constexpr size_t kMaxRowLengths = 4;
constexpr size_t kMaxPairs = 4000;

struct Sizes {
    std::int64_t typical, slope;
    bool blocked; ///< Iterations stand for blocks, so there are far fewer of them than elements in a row.
};
/// The first is for arrays of a fixed size, of which a run uses a part.
constexpr std::array<Sizes, 6> kEverydaySizes{
    {{32, 0, false}, {1000, 0, false}, {1000, 4, false}, {1000, -4, false}, {30'000, 130, true}, {30'000, -130, true}}};

class PairTest {
public:
    PairTest(Kernel& kernel, Ranges& ranges) : e_(kernel.expressions), counts_(kernel.counts), ranges_(ranges) {}

    Expression run(const Shared& a, const Shared& b, const Loop* scope) {
        const Ranges::Copy first{1, scope};
        const Ranges::Copy second{2, scope};
        const Polynomial difference =
            ranges_.offsetOf(a.access.pointer(), first) - ranges_.offsetOf(b.access.pointer(), second);
        sizeA_ = ranges_.upper(ranges_.valueOf(a.access.length, first));
        sizeB_ = ranges_.upper(ranges_.valueOf(b.access.length, second));
        counters_.reset();
        if (a.loop != nullptr && b.loop != nullptr)
            counters_ = {ranges_.counterOf(a.loop, first), ranges_.counterOf(b.loop, second)};
        const auto [entry, added] =
            done_.try_emplace({difference.terms, difference.guards, sizeA_, sizeB_, counters_}, kUnknown);
        if (!added)
            return entry->second;

        pivots_ = (walksFar(a, first) && staysPut(b, second)) || (walksFar(b, second) && staysPut(a, first));
        Expression condition = plausible(direct(difference));
        for (const auto& [factors, coefficient] : rowLengths(difference)) {
            if (sizesThatMeet(condition) == kEverydaySizes.size())
                break;
            const Polynomial rest = withoutMultiples(difference, factors, coefficient);
            const Expression another =
                plausible(e_.both(fitsWithin(rest, Polynomial::term(factors, coefficient)), direct(rest)));
            condition = condition == kUnknown ? another : e_.either(condition, another);
        }
        return entry->second = condition;
    }

private:
    using Term = std::pair<Monomial, std::int64_t>;

    bool staysPut(const Shared& shared, Ranges::Copy copy) {
        return shared.loop == nullptr || ranges_.offsetOf(shared.access.pointer(), copy)
                                             .factor(ranges_.counterOf(shared.loop, copy))
                                             .first.terms.empty();
    }

    bool walksFar(const Shared& shared, Ranges::Copy copy) {
        constexpr std::int64_t kBlockTrips = 64;
        if (staysPut(shared, copy))
            return false;
        const Expression trips = ranges_.tripsOf(shared.loop);
        return trips == kUnknown || sizesThatMeet(e_.atMost(e_.constant(kBlockTrips + 1), trips)) > 0;
    }

    /// Whether the accesses, `distance` apart, cannot meet once either is moved by a multiple of `period`.
    Expression fitsWithin(const Polynomial& distance, const Polynomial& period) {
        const Expression room = e_.max(ranges_.upper(period), ranges_.upper(Polynomial() - period));
        return e_.both(e_.atMost(e_.add(ranges_.upper(distance), sizeA_), room),
                       e_.atMost(e_.subtract(sizeB_, ranges_.lower(distance)), room));
    }

    Expression direct(const Polynomial& difference) {
        if (counters_) {
            const auto [strideA, withoutA] = difference.factor(counters_->first);
            const auto [strideB, rest] = withoutA.factor(counters_->second);
            if (!strideA.terms.empty() && (strideA + strideB).terms.empty() && ranges_.isInvariant(strideA))
                if (const Expression strided = plausible(fitsWithin(rest, strideA)); strided != kUnknown)
                    return strided;
        }
        const auto likely = [&](Expression apart) {
            return sizesThatMeet(apart) > (pivots_ ? kEverydaySizes.size() * 2 / 3 : 0) ? apart : kUnknown;
        };
        return e_.either(likely(e_.atMost(sizeB_, ranges_.lower(difference))),
                         likely(e_.atMost(e_.add(ranges_.upper(difference), sizeA_), e_.constant(0))));
    }

    /// The strides in `difference` that might be the length of a row or plane, shortest first.
    std::vector<Term> rowLengths(const Polynomial& difference) {
        std::set<std::tuple<size_t, std::int64_t, Monomial>> found;
        for (const auto& [monomial, coefficient] : difference.terms) {
            Monomial factors = monomial;
            llvm::erase_if(factors, [&](unsigned atom) { return !ranges_.isParameter(atom); });
            if (!factors.empty() || std::abs(coefficient) >= 16)
                found.emplace(factors.size(), std::abs(coefficient), factors);
        }
        std::vector<Term> lengths;
        for (const auto& [degree, coefficient, factors] : found)
            if (lengths.size() < kMaxRowLengths)
                lengths.emplace_back(factors, coefficient);
        return lengths;
    }

    static Polynomial withoutMultiples(Polynomial value, const Monomial& factors, std::int64_t coefficient) {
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

    /// `condition`, unless it fails for all of a few everyday sizes. The recurrence a[j] = a[j - 1] is parallel when
    /// it has one trip, but a variant for that would only stand in the way of a useful one.
    Expression plausible(Expression condition) { return sizesThatMeet(condition) > 0 ? condition : kUnknown; }

    size_t sizesThatMeet(Expression condition) {
        constexpr std::int64_t kBlocks = 16;
        return count_if(kEverydaySizes, [&](const Sizes& sizes) {
            const auto guess = [&](Expression leaf) {
                return sizes.blocked && is_contained(counts_, leaf) ? kBlocks
                                                                    : sizes.typical + sizes.slope * (leaf % 200);
            };
            return condition != kUnknown && e_.evaluate(condition, guess) > 0;
        });
    }

    using Counters = std::optional<std::pair<unsigned, unsigned>>;
    Expressions& e_;
    ArrayRef<Expression> counts_;
    Ranges& ranges_;
    Expression sizeA_ = kUnknown;
    Expression sizeB_ = kUnknown;
    Counters counters_;
    /// One walks a row and the other stays. Nothing may show that it is in that row, but it will be; lanes allow for
    /// it.
    bool pivots_ = false;
    std::map<std::tuple<std::map<Monomial, std::int64_t>, std::set<Expression>, Expression, Expression, Counters>,
             Expression>
        done_;
};

bool commute(const Instruction* a, const Instruction* b) {
    const auto* first = dyn_cast<AtomicRMWInst>(a);
    const auto* second = dyn_cast<AtomicRMWInst>(b);
    return first != nullptr && second != nullptr && first->use_empty() && second->use_empty() &&
           first->getOperation() == second->getOperation() && first->getOperation() != AtomicRMWInst::Xchg;
}

/// Makes one access of those in a block that together cover a stretch of memory. Unrolled arithmetic on small matrices
/// has hundreds, and every pair would have to be tested.
std::vector<Shared> joinNeighbours(ArrayRef<Shared> accesses, Ranges& ranges) {
    using Key =
        std::tuple<const BasicBlock*, const Value*, bool, std::map<Monomial, std::int64_t>, std::set<Expression>>;
    std::map<Key, std::multimap<std::int64_t, size_t>> rows;
    std::vector<Shared> joined(accesses);
    for (const auto& [index, shared] : enumerate(accesses)) {
        const MemoryAccess& access = shared.access;
        const Value* base = ranges.baseOf(access.pointer());
        if (base == nullptr || !isa<LoadInst, StoreInst>(access.instruction))
            continue;
        Polynomial offset = ranges.offsetOf(access.pointer(), {});
        const std::int64_t start = offset.constantTerm();
        offset.terms.erase(Monomial());
        rows[{access.instruction->getParent(), base, access.writes, offset.terms, offset.guards}].emplace(start, index);
    }
    for (const auto& [key, row] : rows) {
        MemoryAccess* first = nullptr;
        std::int64_t begin = 0;
        std::int64_t end = 0;
        for (const auto& [start, index] : row) {
            MemoryAccess& access = joined[index].access;
            if (first == nullptr || start > end)
                std::tie(first, begin, end) = std::tuple(&access, start, start);
            else
                access.instruction = nullptr;
            end = std::max(end, start + cast<ConstantInt>(access.length)->getSExtValue());
            first->length = ConstantInt::get(first->length->getType(), end - begin);
        }
    }
    llvm::erase_if(joined, [](const Shared& shared) { return shared.access.instruction == nullptr; });
    return joined;
}

/// Whether `value` is the same in all trips of `scope`, or of all loops if that is null. LLVM leaves the load of a
/// row's pointer inside a loop where only some trips need it, though nothing writes it.
bool isSteady(const SCEV* value, const Loop* scope, ScalarEvolution& evolution, const LoopInfo& loops) {
    const auto changes = [&](const Loop* loop) {
        return loop != nullptr && (scope == nullptr || scope->contains(loop));
    };
    return !SCEVExprContains(value, [&](const SCEV* part) {
        if (const auto* walk = dyn_cast<SCEVAddRecExpr>(part))
            return changes(walk->getLoop());
        auto* source = isa<SCEVUnknown>(part) ? dyn_cast<Instruction>(cast<SCEVUnknown>(part)->getValue()) : nullptr;
        if (source == nullptr || !changes(loops.getLoopFor(source->getParent())))
            return false;
        return !source->hasMetadata(LLVMContext::MD_invariant_load) ||
               !isSteady(evolution.getSCEV(source->getOperand(0)), scope, evolution, loops);
    });
}

/// Whether both count from a pointer that is the same for all the threads.
bool haveOneBase(Kernel& kernel, Ranges& ranges, const MemoryAccess& a, const MemoryAccess& b, const Loop* scope) {
    Function& body = *a.instruction->getFunction();
    ScalarEvolution& evolution = kernel.pipeline.get<ScalarEvolutionAnalysis>(body);
    Value* base = ranges.baseOf(a.pointer());
    Value* other = ranges.baseOf(b.pointer());
    const auto placeOf = [&](Value* pointer) {
        auto* load = dyn_cast_or_null<LoadInst>(pointer);
        return load != nullptr && load->hasMetadata(LLVMContext::MD_invariant_load)
                   ? evolution.getSCEV(load->getPointerOperand())
                   : nullptr;
    };
    return base != nullptr && (base == other || (placeOf(base) != nullptr && placeOf(base) == placeOf(other))) &&
           isSteady(evolution.getSCEV(base), scope, evolution, kernel.pipeline.get<LoopAnalysis>(body));
}

/// Accesses to rows that are apart can meet only at one offset, and only by way of one place in their table.
Expression testRows(Kernel& kernel, Origins& origins, Ranges& ranges, PairTest& test, const Shared& a, const Shared& b,
                    const Loop* scope) {
    const auto slotOf = [&](const Shared& shared) -> std::optional<Shared> {
        auto* load = dyn_cast_or_null<LoadInst>(ranges.baseOf(shared.access.pointer()));
        if (load == nullptr || !load->hasMetadata(LLVMContext::MD_invariant_load) || origins.of(load).size() != 1)
            return std::nullopt;
        Value* bytes = ConstantInt::get(Type::getInt64Ty(load->getContext()), sizeof(void*));
        return Shared{{load, 0, bytes, true, false}, shared.loop};
    };
    const std::optional<Shared> first = slotOf(a);
    const std::optional<Shared> second = slotOf(b);
    if (!first || !second)
        return kUnknown;
    const int source = origins.of(first->access.instruction).begin()->first;
    if (origins[source].kind != Origins::Kind::Loaded || !origins.of(second->access.instruction).contains(source))
        return kUnknown;
    const Expression inTable = haveOneBase(kernel, ranges, first->access, second->access, scope)
                                   ? test.run(*first, *second, scope)
                                   : testRows(kernel, origins, ranges, test, *first, *second, scope);
    return kernel.expressions.either(test.run(a, b, scope), inTable);
}

/// Two walks along one array that are unlikely to be apart are a recurrence, which no comparison will help. But one may
/// stay in place, or go down a column, and so cross the other in a single trip. And those that start where an index
/// says are probably in different rows.
bool mayProveApart(const Shared& a, const Shared& b, Ranges& ranges) {
    if (a.loop == nullptr || b.loop == nullptr)
        return false;
    const auto strideOf = [&](const Shared& shared) {
        return ranges.offsetOf(shared.access.pointer(), {}).factor(ranges.counterOf(shared.loop, {})).first;
    };
    const auto leaps = [](const Polynomial& stride) {
        constexpr std::int64_t kLeapBytes = 256;
        return !stride.isConstant() || stride.constantTerm() >= kLeapBytes;
    };
    const Polynomial distance = ranges.offsetOf(a.access.pointer(), {}) - ranges.offsetOf(b.access.pointer(), {});
    const bool indexed = any_of(make_first_range(distance.terms), [&](const Monomial& factors) {
        return any_of(factors, [&](unsigned atom) { return ranges.sourceOf(atom) != nullptr; });
    });
    return indexed || &a == &b || strideOf(b).terms.empty() || leaps(strideOf(a)) != leaps(strideOf(b));
}

} // namespace

Expression independenceCondition(Kernel& kernel, Origins& origins, Ranges& ranges, ArrayRef<Shared> each,
                                 const Loop* scope, const Assurances& assurances) {
    const std::vector<Shared> accesses = joinNeighbours(each, ranges);
    Expressions& e = kernel.expressions;
    PairTest test(kernel, ranges);
    std::set<Expression> conditions;
    size_t pairs = 0;
    for (const Shared& write : accesses) {
        if (!write.access.writes || (!write.common && !origins.mayBeOnHost(write.access.pointer())))
            continue;
        for (const Shared& other : accesses) {
            if (!origins.mayMeet(write.access.pointer(), other.access.pointer(), assurances.disjoint) ||
                (other.access.writes && &other < &write) ||
                (write.loop == nullptr && other.loop == nullptr && other.access.writes) ||
                commute(write.access.instruction, other.access.instruction))
                continue;
            Instruction* first = write.access.instruction;
            Instruction* second = other.access.instruction;
            if (scope == nullptr && first != second && !isPotentiallyReachable(first, second) &&
                !isPotentiallyReachable(second, first))
                continue;
            if (++pairs > kMaxPairs)
                return kUnknown;
            const bool related = haveOneBase(kernel, ranges, write.access, other.access, scope);
            const Expression condition = related ? test.run(write, other, scope)
                                         : assurances.rowsApart
                                             ? testRows(kernel, origins, ranges, test, write, other, scope)
                                             : kUnknown;
            if (condition != kUnknown && (assurances.conditions || e.constantValue(condition))) {
                conditions.insert(condition);
                continue;
            }
            const bool hopeless = related && condition == kUnknown && !mayProveApart(write, other, ranges);
            if (hopeless || !assurances.compare || !assurances.compare(write.access, other.access))
                return kUnknown;
        }
    }
    Expression all = e.constant(1);
    for (const Expression condition : conditions)
        all = e.both(all, condition);
    return all;
}

} // namespace aira
