#include "device/byte_sums.hpp"

#include "device/library/byte_operation.h"
#include "device/markers.hpp"
#include "device/support.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/PatternMatch.h>

#include <map>
#include <set>

namespace aira {

using namespace llvm;

namespace {

constexpr std::int64_t kWord = 4;

/// A byte in memory, widened to 32 bits.
struct Byte {
    Value* base = nullptr;
    std::int64_t offset = 0;
    bool isSigned = false;
};

struct Term {
    Instruction* value = nullptr;
    aira_byte_operation operation = AIRA_BYTE_DIFFERENCES;
    std::array<Byte, 2> bytes;
};

/// Neighbouring terms of one sum, in the order of their bytes.
using Quartet = std::array<Term, kWord>;

/// Describes one block's bytes by their distances from the first of their neighbours that it was asked about.
class Bytes {
public:
    Bytes(BasicBlock& block, Pipeline& pipeline) : block_(block), pipeline_(pipeline) {}

    std::optional<Byte> of(Value* value) {
        auto* load =
            isa<ZExtInst, SExtInst>(value) ? dyn_cast<LoadInst>(cast<CastInst>(value)->getOperand(0)) : nullptr;
        if (load == nullptr || !load->getType()->isIntegerTy(8) || load->getParent() != &block_ || !load->isSimple() ||
            !load->hasMetadata(LLVMContext::MD_invariant_load))
            return std::nullopt;
        const auto [known, isNew] = known_.try_emplace(value);
        if (isNew)
            known->second = locate(load->getPointerOperand(), isa<SExtInst>(value));
        return known->second;
    }

private:
    Byte locate(Value* pointer, bool isSigned) {
        constexpr size_t kBasesTried = 128;
        ScalarEvolution& evolution = pipeline_.get<ScalarEvolutionAnalysis>(*block_.getParent());
        for (Value* base : reverse(ArrayRef(bases_).take_back(kBasesTried))) {
            const SCEV* distance = evolution.getMinusSCEV(evolution.getSCEV(pointer), evolution.getSCEV(base));
            if (const auto* constant = dyn_cast<SCEVConstant>(distance);
                constant && constant->getAPInt().isSignedIntN(32))
                return {base, constant->getAPInt().getSExtValue(), isSigned};
        }
        bases_.push_back(pointer);
        return {pointer, 0, isSigned};
    }

    BasicBlock& block_;
    Pipeline& pipeline_;
    std::vector<Value*> bases_;
    DenseMap<const Value*, Byte> known_;
};

std::optional<Term> termOf(Instruction& instruction, Bytes& bytes) {
    using namespace PatternMatch;
    Value* left = nullptr;
    Value* right = nullptr;
    const bool isProduct = match(&instruction, m_Mul(m_Value(left), m_Value(right)));
    if (!instruction.getType()->isIntegerTy(32) ||
        (!isProduct && !match(&instruction, m_Intrinsic<Intrinsic::abs>(m_Sub(m_Value(left), m_Value(right))))))
        return std::nullopt;
    const std::optional<Byte> a = bytes.of(left);
    const std::optional<Byte> b = bytes.of(right);
    if (!a || !b || a->isSigned != b->isSigned || (a->isSigned && !isProduct))
        return std::nullopt;
    const aira_byte_operation products = a->isSigned ? AIRA_SIGNED_BYTE_PRODUCTS : AIRA_BYTE_PRODUCTS;
    return Term{&instruction, isProduct ? products : AIRA_BYTE_DIFFERENCES, {*a, *b}};
}

/// The addition in its block that alone uses `value`.
Instruction* additionOf(Instruction* value) {
    auto* user = value->hasOneUse() ? cast<Instruction>(value->user_back()) : nullptr;
    const bool adds = user != nullptr && user->getOpcode() == Instruction::Add;
    return adds && user->getParent() == value->getParent() ? user : nullptr;
}

/// For each value the last addition, before which nothing sees a partial sum.
DenseMap<const Instruction*, const Instruction*> sumsIn(BasicBlock& block) {
    DenseMap<const Instruction*, const Instruction*> sums;
    for (Instruction& instruction : reverse(block)) {
        const Instruction* sum = sums.lookup(additionOf(&instruction));
        sums[&instruction] = sum != nullptr ? sum : &instruction;
    }
    return sums;
}

std::vector<Quartet> findQuartets(BasicBlock& block, Pipeline& pipeline) {
    Bytes bytes(block, pipeline);
    const auto sums = sumsIn(block);
    using Key = std::tuple<const Value*, int, const Value*, const Value*, std::int64_t>;
    MapVector<Key, std::map<std::int64_t, Term>> rows;
    for (Instruction& instruction : block)
        if (const std::optional<Term> term = termOf(instruction, bytes)) {
            const auto& [a, b] = term->bytes;
            rows[{sums.lookup(&instruction), term->operation, a.base, b.base, a.offset - b.offset}].emplace(a.offset,
                                                                                                            *term);
        }
    std::vector<Quartet> quartets;
    for (const std::map<std::int64_t, Term>& row : make_second_range(rows)) {
        Quartet quartet;
        std::int64_t length = 0;
        for (const auto& [offset, term] : row) {
            length = offset == quartet[0].bytes[0].offset + length ? length : 0;
            quartet.at(length++) = term;
            if (length == kWord)
                quartets.push_back(quartet);
            length %= kWord;
        }
    }
    return quartets;
}

/// Where the block reads four bytes together.
using Words = std::set<std::pair<const Value*, std::int64_t>>;

Value* loadWord(IRBuilderBase& builder, const Byte& first, const Words& words) {
    const std::int64_t rest = (first.offset % kWord + kWord) % kWord;
    return callLibrary(builder, "aira_four_bytes", builder.getInt32Ty(),
                       {builder.CreateConstGEP1_64(builder.getInt8Ty(), first.base, rest),
                        builder.getInt64((first.offset - rest) / kWord),
                        builder.getInt32(words.contains({first.base, first.offset + kWord}) ? 1 : 0)});
}

/// The term that comes last stands for all four.
void pack(const Quartet& quartet, const Words& words) {
    Instruction* last =
        std::ranges::max(quartet, [](const Term& a, const Term& b) { return a.value->comesBefore(b.value); }).value;
    Constant* zero = Constant::getNullValue(last->getType());
    for (const Term& term : quartet)
        if (term.value != last)
            term.value->replaceAllUsesWith(zero);
    Instruction* addition = additionOf(last);
    Instruction* replaced = addition != nullptr ? addition : last;
    Value* others = addition != nullptr ? addition->getOperand(addition->getOperand(0) == last ? 1 : 0) : zero;
    IRBuilder<> builder(replaced);
    replaceAndErase(replaced,
                    callLibrary(builder, "aira_add_bytes", last->getType(),
                                {builder.getInt32(quartet[0].operation), loadWord(builder, quartet[0].bytes[0], words),
                                 loadWord(builder, quartet[0].bytes[1], words), others}));
}

} // namespace

void packByteSums(Function& function, Pipeline& pipeline) {
    std::vector<std::vector<Quartet>> blocks;
    for (BasicBlock& block : function)
        blocks.push_back(findQuartets(block, pipeline));
    pipeline.forget();
    for (const std::vector<Quartet>& quartets : blocks) {
        Words words;
        SmallPtrSet<const Instruction*, 32> changed;
        for (const Quartet& quartet : quartets) {
            for (const Byte& byte : quartet[0].bytes)
                words.emplace(byte.base, byte.offset);
            for (const Term& term : quartet) // The partial sums change.
                for (Instruction* sum = additionOf(term.value); sum != nullptr && changed.insert(sum).second;
                     sum = additionOf(sum))
                    sum->dropPoisonGeneratingFlags();
        }
        for (const Quartet& quartet : quartets)
            pack(quartet, words);
    }
}

} // namespace aira
