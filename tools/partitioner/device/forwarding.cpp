// Accesses of one type whose addresses differ only by what a launch knows form a *family*. A place in a family is a
// *row*, which is a polynomial in the launch's parameters, and a constant. Two places that are written differently are
// different, provided that the rows lie further apart than the constants: that is the condition. Of two families
// nothing is known, unless they are in different groups, so an access to one first settles the other.

#include "device/forwarding.hpp"

#include "device/inline.hpp"
#include "device/origins.hpp"
#include "device/ranges.hpp"
#include "device/support.hpp"

#include <llvm/Analysis/ValueTracking.h>

#include <deque>
#include <list>
#include <numeric>

namespace aira {

using namespace llvm;

namespace {

constexpr size_t kMaxHeld = 96; ///< Values, which need registers.
constexpr size_t kMaxRows = 128;
constexpr size_t kMaxDirections = 8;

using Terms = std::map<Monomial, std::int64_t>;

struct Place {
    Terms row;
    std::int64_t constant = 0;
    bool operator==(const Place&) const = default;
};

struct Family {
    bool readOnly = false;
    const MDNode* group = nullptr;
    std::int64_t size = 0;
    WeakTrackingVH anchor; ///< The address from which the next row's is worked out.
    Place anchorPlace;
    std::map<Terms, Value*> rows{}; ///< Their addresses, with the anchor's constant.
    std::int64_t least = INT64_MAX; ///< Of the constants.
    std::int64_t most = INT64_MIN;
    bool written = false;
    size_t uniformLoads = 0; ///< From the same addresses for every item.

    [[nodiscard]] bool mayOverlap(const Family& other) const {
        return !readOnly && !other.readOnly && (group == nullptr || other.group == nullptr || group == other.group);
    }
};

struct Access {
    Instruction* instruction = nullptr;
    Family* family = nullptr;
    Place place;
};

class Forwarder {
public:
    Forwarder(Kernel& kernel, const Variant& variant)
        : e_(kernel.expressions), body_(*variant.body), origins_(kernel, body_),
          ranges_(kernel, body_, variant.counts) {}

    Expression run() {
        std::vector<Access> accesses;
        for (BasicBlock& block : body_)
            for (Instruction& instruction : block)
                if (std::optional<Access> access = describe(instruction))
                    accesses.push_back(std::move(*access));
        for (const Access& access : accesses)
            access.family != nullptr ? forward(access) : settleAll(access.instruction);

        Expression condition = e_.constant(1);
        for (const Family& family : families_)
            if (family.written)
                condition = e_.both(condition, rowsAreApart(family));
        for (const Expression guard : guards_)
            condition = e_.guarded(condition, guard);
        return condition;
    }

private:
    struct Held {
        Family* family = nullptr;
        Place place;
        Value* value = nullptr;
        StoreInst* store = nullptr; ///< Which is yet to find its position.
    };

    /// Empty for what has nothing to do with the host's memory. What may do anything to it has no family.
    std::optional<Access> describe(Instruction& instruction) {
        Access anything{&instruction, nullptr, {}};
        Value* pointer = getLoadStorePointerOperand(&instruction);
        if (pointer == nullptr) {
            const auto* call = dyn_cast<CallBase>(&instruction);
            const bool harmless =
                !instruction.mayReadOrWriteMemory() || isAssumeLikeIntrinsic(&instruction) ||
                (call != nullptr && (call->onlyAccessesInaccessibleMemory() || !mathFunction(*call).empty()));
            return harmless && !instruction.isTerminator() ? std::nullopt : std::optional(anything);
        }
        const auto isOnHost = [&](const auto& source) { return origins_[source.first].onHost(); };
        if (instruction.isAtomic() || instruction.isVolatile() || origins_.mayBe(pointer, Origins::Kind::Unknown))
            return anything;
        if (!origins_.mayBeOnHost(pointer))
            return std::nullopt;
        const Value* base = ranges_.baseOf(pointer);
        if (base == nullptr || !all_of(origins_.of(pointer), isOnHost))
            return anything;
        const Polynomial offset = ranges_.expanded(ranges_.offsetOf(pointer, {}));
        if (offset.guards.contains(kUnknown))
            return anything;
        guards_.insert(offset.guards.begin(), offset.guards.end());

        const auto [fixed, varying] = ranges_.splitInvariant(offset);
        Place place{fixed.terms, fixed.constantTerm()};
        place.row.erase(Monomial());
        Type* type = getLoadStoreType(&instruction);
        const auto size = static_cast<std::int64_t>(body_.getDataLayout().getTypeStoreSize(type));
        const bool readOnly = instruction.hasMetadata(LLVMContext::MD_invariant_load);
        const MDNode* group = instruction.getMetadata(LLVMContext::MD_alias_scope);
        group = group != nullptr && group->getNumOperands() == 1 ? group : nullptr;
        const Key key{
            instruction.getParent(), base, varying.terms, type, (place.constant % size + size) % size, readOnly, group};
        Family*& family = byKey_[key];
        if (family == nullptr)
            family = &families_.emplace_back(Family{readOnly, group, size, pointer, place});
        family->uniformLoads += readOnly && varying.terms.empty() ? 1 : 0;
        return Access{&instruction, family, std::move(place)};
    }

    void forward(const Access& access) {
        Family& family = *access.family;
        auto* store = dyn_cast<StoreInst>(access.instruction);
        family.written |= store != nullptr;
        family.least = std::min(family.least, access.place.constant);
        family.most = std::max(family.most, access.place.constant);
        for (auto held = held_.begin(); held != held_.end();) {
            const bool rival = held->family != &family && held->family->mayOverlap(family);
            if (rival)
                settle(*held, access.instruction);
            held = rival && store != nullptr ? held_.erase(held) : std::next(held);
        }

        const auto known =
            find_if(held_, [&](const Held& held) { return held.family == &family && held.place == access.place; });
        if (known != held_.end()) {
            held_.splice(held_.end(), held_, known);
            if (store == nullptr)
                return replaceAndErase(access.instruction, known->value);
            if (known->store != nullptr)
                known->store->eraseFromParent();
            held_.pop_back();
        }
        access.instruction->setOperand(store != nullptr ? 1 : 0, addressOf(access));
        held_.push_back(
            {&family, access.place, store != nullptr ? store->getValueOperand() : access.instruction, store});
        if (held_.size() > kMaxHeld) {
            settle(held_.front(), access.instruction);
            held_.pop_front();
        }
    }

    static void settle(Held& held, Instruction* before) {
        if (held.store != nullptr)
            std::exchange(held.store, nullptr)->moveBefore(before);
    }

    void settleAll(Instruction* before) {
        for (Held& held : std::exchange(held_, {}))
            settle(held, before);
    }

    /// As a row's address and a constant, which costs a GPU nothing.
    Value* addressOf(const Access& access) {
        Family& family = *access.family;
        IRBuilder<> builder(access.instruction);
        // Or they would all be made ahead of the thread's loop over its items, and spill.
        if (family.rows.empty() && family.uniformLoads > kMaxHeld)
            family.anchor =
                builder.CreatePtrAdd(family.anchor, callLibrary(builder, "aira_fresh_zero", builder.getInt64Ty(), {}));
        Value*& row = family.rows[access.place.row];
        if (row == nullptr) {
            // Each is a step from the last, and the steps are mostly alike.
            row = family.anchor;
            const Polynomial distance = Polynomial{access.place.row, {}} - Polynomial{family.anchorPlace.row, {}};
            for (const auto& [monomial, coefficient] : distance.terms) {
                const Expression unit = ranges_.upper(Polynomial::term(monomial, 1));
                row = builder.CreatePtrAdd(row, builder.CreateMul(Kernel::valueOf(builder, unit, builder.getInt64Ty()),
                                                                  builder.getInt64(coefficient)));
                guards_.insert(unit);
            }
            family.anchor = row;
            family.anchorPlace.row = access.place.row;
        }
        return builder.CreateConstGEP1_64(builder.getInt8Ty(), row,
                                          access.place.constant - family.anchorPlace.constant);
    }

    /// Of rows whose distances are multiples of each other, the nearest two speak for all.
    Expression rowsAreApart(const Family& family) {
        if (family.rows.size() > kMaxRows)
            return kUnknown;
        std::map<Terms, std::int64_t> nearest;
        for (auto a = family.rows.begin(); a != family.rows.end(); ++a)
            for (auto b = family.rows.begin(); b != a; ++b) {
                Terms direction = (Polynomial{a->first, {}} - Polynomial{b->first, {}}).terms;
                std::int64_t multiple = 0;
                for (const std::int64_t coefficient : make_second_range(direction))
                    multiple = std::gcd(multiple, coefficient);
                for (std::int64_t& coefficient : make_second_range(direction))
                    coefficient /= multiple;
                std::int64_t& least = nearest.try_emplace(direction, multiple).first->second;
                least = std::min(least, multiple);
            }
        Expression condition = nearest.size() <= kMaxDirections ? e_.constant(1) : kUnknown;
        for (const auto& [direction, multiple] : nearest) {
            const Expression distance = e_.times(ranges_.upper(Polynomial{direction, {}}), multiple);
            condition = e_.both(condition, e_.atMost(e_.constant(family.most - family.least + family.size),
                                                     e_.max(distance, e_.times(distance, -1))));
        }
        return condition;
    }

    using Key = std::tuple<const BasicBlock*, const Value*, Terms, const Type*, std::int64_t, bool, const MDNode*>;

    Expressions& e_;
    Function& body_;
    Origins origins_;
    Ranges ranges_; ///< Once the body has changed, good only for parameters.
    std::deque<Family> families_;
    std::map<Key, Family*> byKey_;
    std::set<Expression> guards_;
    std::list<Held> held_; ///< What was used longest ago comes first.
};

} // namespace

Expression forwardThroughRegisters(Kernel& kernel, const Variant& variant) {
    kernel.pipeline.forget();
    const Expression condition = Forwarder(kernel, variant).run();
    kernel.pipeline.forget();
    return condition;
}

} // namespace aira
