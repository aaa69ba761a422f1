#include "device/inline.hpp"

#include "device/markers.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

namespace aira {

using namespace llvm;

namespace {

constexpr size_t kMaxInstructions = 400'000;
constexpr StringLiteral kRecursive = "aira-recursive";

/// Both glibc and libdevice have these, with an `f` for single precision.
bool isMathName(StringRef name) {
    return is_contained({"acos",  "acosh",  "asin",   "asinh", "atan",  "atan2", "atanh",     "cbrt",      "cos",
                         "cosh",  "erf",    "erfc",   "exp",   "exp10", "exp2",  "expm1",     "fdim",      "fmod",
                         "hypot", "ilogb",  "j0",     "j1",    "jn",    "ldexp", "lgamma",    "log",       "log10",
                         "log1p", "log2",   "logb",   "pow",   "sin",   "sinh",  "nextafter", "remainder", "tan",
                         "tanh",  "tgamma", "scalbn", "y0",    "y1",    "yn",    "llrint",    "llround"},
                        name);
}

/// Old C calls functions without prototypes. Where the arguments happen to fit, that is an ordinary call.
Function* directCallee(CallInst& call) {
    auto* callee = dyn_cast<Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
    if (callee == nullptr || callee->isDeclaration() || callee->isVarArg() || callee->arg_size() != call.arg_size())
        return nullptr;
    for (const auto& [argument, parameter] : zip(call.args(), callee->args()))
        if (argument->getType() != parameter.getType())
            return nullptr;
    if (call.getType() != callee->getReturnType()) {
        if (!call.use_empty())
            return nullptr;
        call.setName("");
        call.setAttributes(call.getAttributes().removeAttributesAtIndex(call.getContext(), AttributeList::ReturnIndex));
    }
    call.mutateFunctionType(callee->getFunctionType());
    call.setCalledOperand(callee);
    return callee;
}

class Inliner {
public:
    explicit Inliner(Pipeline& pipeline) : pipeline_(pipeline) {}

    /// Callees first, so that each is tidied once however often it is called.
    bool flatten(Function& function) {
        active_.insert(&function);
        prepareFunction(function);
        bool fits = true;
        for (bool changed = true; changed && fits;) {
            tidy(function);
            changed = false;
            std::vector<CallInst*> calls;
            for (Instruction& instruction : instructions(function))
                if (auto* call = dyn_cast<CallInst>(&instruction))
                    calls.push_back(call);
            size_t size = function.getInstructionCount();
            for (CallInst* call : calls) {
                Function* callee = prepare(*call);
                if (callee == nullptr)
                    continue;
                size += callee->getInstructionCount();
                if (!(fits = size < kMaxInstructions))
                    break;
                InlineFunctionInfo info;
                changed |= InlineFunction(*call, info).isSuccess();
            }
        }
        active_.erase(&function);
        function.addFnAttr(kFlattened);
        return fits;
    }

private:
    static constexpr StringLiteral kFlattened = "aira-flattened";

    Function* prepare(CallInst& call) {
        Function* callee = directCallee(call);
        if (callee == nullptr)
            return nullptr;
        if (active_.contains(callee))
            callee->addFnAttr(kRecursive);
        else if (!callee->hasFnAttribute(kFlattened))
            flatten(*callee);
        return callee->hasFnAttribute(kRecursive) ? nullptr : callee;
    }

    void tidy(Function& function) {
        function.removeFnAttr(Attribute::OptimizeNone);
        pipeline_.run(function, "sroa,early-cse");
        if (unfoldLoads(function))
            pipeline_.run(function, "sroa,early-cse");
        pipeline_.run(function, "simplifycfg,early-cse");
    }

    /// Turns a load from one of two places, as after `std::max`, into two loads, each from a place that is known.
    static bool unfoldLoads(Function& function) {
        std::vector<LoadInst*> loads;
        for (Instruction& instruction : instructions(function))
            if (auto* load = dyn_cast<LoadInst>(&instruction); load && load->isSimple())
                if (const auto* choice = dyn_cast<SelectInst>(load->getPointerOperand()); choice && choice->hasOneUse())
                    loads.push_back(load);
        for (LoadInst* load : loads) {
            auto* choice = cast<SelectInst>(load->getPointerOperand());
            std::array<Instruction*, 2> ends{};
            SplitBlockAndInsertIfThenElse(choice->getCondition(), load, ends.data(), &ends[1]);
            PHINode* merged = PHINode::Create(load->getType(), 2, "", load->getIterator());
            for (const auto& [side, end] : enumerate(ends)) {
                Instruction* copy = load->clone();
                copy->setOperand(0, choice->getOperand(side + 1));
                copy->insertBefore(end);
                merged->addIncoming(copy, end->getParent());
            }
            replaceAndErase(load, merged);
            choice->eraseFromParent();
        }
        return !loads.empty();
    }

    Pipeline& pipeline_;
    SmallPtrSet<Function*, 16> active_;
};

} // namespace

void prepareFunction(Function& function) {

    constexpr std::uint64_t kSmallBytes = 64;
    if (function.hasFnAttribute(kPreparedAttribute))
        return;
    function.addFnAttr(kPreparedAttribute);
    IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    for (Instruction& instruction : function.getEntryBlock())
        if (auto* variable = dyn_cast<AllocaInst>(&instruction);
            variable && variable->isStaticAlloca() && variable->comesBefore(&*builder.GetInsertPoint()))
            if (const std::uint64_t size = *variable->getAllocationSize(function.getParent()->getDataLayout());
                size <= kSmallBytes && !variable->getAllocatedType()->isArrayTy())
                builder.CreateStore(Constant::getNullValue(variable->getAllocatedType()), variable);
    for (BasicBlock& block : function)
        if (auto* invoke = dyn_cast<InvokeInst>(block.getTerminator()))
            changeToCall(invoke);
    removeUnreachableBlocks(function);
    function.setPersonalityFn(nullptr);
}

bool inlineCallees(Function& function, Pipeline& pipeline) {
    return Inliner(pipeline).flatten(function);
}

std::string mathFunction(const CallBase& call) {
    const Function* callee = call.getCalledFunction();
    if (callee == nullptr || !callee->isDeclaration() || call.arg_empty())
        return {};
    StringRef name = callee->getName();
    const Type* type =
        call.getArgOperand(name.starts_with("jn") || name.starts_with("yn") ? call.arg_size() - 1 : 0)->getType();
    if (!type->isFloatTy() && !type->isDoubleTy())
        return {};
    if (name.consume_front("llvm."))
        name = name.split('.').first;
    else if (type->isFloatTy() && !name.consume_back("f"))
        return {};
    if (name == "lrint" || name == "lround")
        return ("l" + name + (type->isFloatTy() ? "f" : "")).str();
    return isMathName(name) ? (name + (type->isFloatTy() ? "f" : "")).str() : "";
}

bool isMathCall(const Instruction& instruction) {
    return isa<CallBase>(instruction) && !mathFunction(cast<CallBase>(instruction)).empty();
}

bool isDeviceCall(const CallBase& call) {
    if (isMarker(&call) || !mathFunction(call).empty())
        return true;
    const Function* callee = call.getCalledFunction();
    StringRef name = callee != nullptr ? callee->getName() : "";
    if (!name.consume_front("llvm."))
        return false;
    return is_contained(
        {"abs",      "assume",  "bitreverse",   "bswap",     "canonicalize", "ceil",         "copysign",  "ctlz",
         "ctpop",    "cttz",    "dbg",          "donothing", "expect",       "experimental", "fabs",      "floor",
         "fma",      "fmuladd", "fshl",         "fshr",      "instrprof",    "invariant",    "is",        "launder",
         "lifetime", "maxnum",  "memcpy",       "memmove",   "memset",       "minnum",       "nearbyint", "objectsize",
         "prefetch", "rint",    "round",        "roundeven", "sadd",         "smax",         "smin",      "smul",
         "sqrt",     "ssub",    "stackrestore", "stacksave", "trunc",        "uadd",         "umax",      "umin",
         "umul",     "usub"},
        name.split('.').first);
}

} // namespace aira
