#include "device/dependence.hpp"

#include "device/access_pairs.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>

namespace aira {

using namespace llvm;

namespace {

constexpr size_t kMaxPairs = 4000;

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
Expression testRows(Kernel& kernel, Origins& origins, Ranges& ranges, AccessPairs& test, const Shared& a,
                    const Shared& b, const Loop* scope) {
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
        return ranges.strideOf(shared.access.pointer(), shared.loop, {});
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
    AccessPairs test(kernel, ranges);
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
