#include "device/legality.hpp"

#include "device/allocations.hpp"
#include "device/control_flow.hpp"
#include "device/inline.hpp"
#include "device/pack_unit.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace aira {

using namespace llvm;

namespace {

StringRef calleeName(const CallBase& call) {
    return call.getCalledOperand()->stripPointerCasts()->getName();
}

bool printsOrReads(StringRef name) {
    return name.contains("printf") || name.contains("scanf") || name.contains("basic_ostream") ||
           name.starts_with("_ZNSo") || name.starts_with("_ZNSi") ||
           is_contained({"puts", "fputs", "putchar", "putc", "fputc", "fwrite", "fread", "fflush", "perror", "write",
                         "read", "fopen", "fclose", "fgets", "getchar"},
                        name);
}

bool isCriticalCall(StringRef name) {
    return name.starts_with("__kmpc_critical") || name == "__kmpc_end_critical";
}

std::vector<CallInst*> hostCalls(Function& body) {
    std::vector<CallInst*> calls;
    for (Instruction& instruction : instructions(body))
        if (auto* call = dyn_cast<CallInst>(&instruction);
            call && !isDeviceCall(*call) && !isCriticalCall(calleeName(*call)))
            calls.push_back(call);
    return calls;
}

/// Makes every path that cannot reach the end of the iteration give up where it starts.
void cutErrorPaths(Kernel& kernel) {
    Function& body = *kernel.body;
    SmallPtrSet<BasicBlock*, 32> finishing;
    for (BasicBlock& block : body)
        if (isa<ReturnInst>(block.getTerminator()))
            for (BasicBlock* earlier : inverse_depth_first(&block))
                finishing.insert(earlier);
    if (!finishing.contains(&body.getEntryBlock()))
        return;
    std::vector<WeakVH> starts;
    for (BasicBlock& block : body)
        if (!finishing.contains(&block) && !isa<UnreachableInst>(block.getFirstNonPHI()))
            starts.emplace_back(block.getFirstNonPHI());
    kernel.pipeline.forget();
    for (CallInst* call : hostCalls(body))
        if (printsOrReads(calleeName(*call)) && !calleeName(*call).contains("sprintf") &&
            !calleeName(*call).contains("scanf") && !runsInEveryIteration(call->getParent(), kernel.pipeline) &&
            !kernel.plan.sections)
            starts.emplace_back(call);
    for (const WeakVH& start : starts)
        if (start != nullptr)
            giveUpBefore(cast<Instruction>(start));
}

/// Clang follows an atomic construct that is not relaxed with a flush; relaxAtomics() puts a fence there.
bool isPartOfAtomic(const CallInst& flush) {
    return flush.getDebugLoc() && any_of(instructions(*flush.getFunction()), [&](const Instruction& other) {
               return other.isAtomic() && other.getDebugLoc() &&
                      other.getDebugLoc().getLine() == flush.getDebugLoc().getLine();
           });
}

void lowerQueries(Kernel& kernel) {
    for (CallInst* call : hostCalls(*kernel.body)) {
        IRBuilder<> builder(call);
        const StringRef name = calleeName(*call);
        if (name == "__kmpc_flush" && isPartOfAtomic(*call)) {
            call->eraseFromParent();
        } else if (name == "__kmpc_global_thread_num") {
            replaceAndErase(call, builder.getInt32(0));
        } else if (call->getType()->isIntegerTy(32) &&
                   (name == "omp_get_thread_num" || name == "omp_get_num_threads")) {
            kernel.seesTeam = true;
            replaceAndErase(call,
                            name == "omp_get_thread_num"
                                ? createMarker(builder, Marker::Owner, call->getType())
                                : Kernel::valueOf(builder, kernel.expressions.leaf(AIRA_OP_TEAM), call->getType()));
        }
    }
}

std::string constructOf(StringRef runtimeCall) {
    const std::array<std::pair<StringRef, StringRef>, 8> constructs{{{"parallel", "a nested parallel region"},
                                                                     {"fork", "a nested parallel region"},
                                                                     {"for_static", "a nested worksharing loop"},
                                                                     {"dispatch", "a nested worksharing loop"},
                                                                     {"barrier", "a barrier"},
                                                                     {"task", "a task"},
                                                                     {"flush", "a flush"},
                                                                     {"ordered", "an ordered section"}}};
    for (const auto& [part, words] : constructs)
        if (runtimeCall.contains(part))
            return words.str();
    return "an OpenMP construct in a function that it calls";
}

Obstacle explainCall(const Kernel& kernel, const CallBase& call) {
    const auto* callee = dyn_cast<Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
    if (call.isInlineAsm())
        return kernel.obstacle(Cause::Assembly, "inline assembly", &call);
    if (callee == nullptr)
        return kernel.obstacle(Cause::IndirectCall, "", &call);
    const StringRef name = callee->getName();
    if (name.starts_with("llvm.x86"))
        return kernel.obstacle(Cause::Assembly, "an x86 intrinsic", &call);
    if (name.starts_with("llvm.threadlocal"))
        return kernel.obstacle(Cause::ThreadLocal, displayName(call.getArgOperand(0)->getName()), &call);
    if (callee->isIntrinsic())
        return kernel.obstacle(Cause::Unsupported, "the operation " + name.str(), &call);
    if (name.starts_with("__kmpc"))
        return kernel.obstacle(Cause::Synchronisation, constructOf(name), &call);
    if (name == "__errno_location")
        return kernel.obstacle(Cause::ThreadLocal, "errno", &call);
    if (name.contains("_lock") || name.starts_with("pthread_"))
        return kernel.obstacle(Cause::Synchronisation, name.str() + "()", &call);

    Cause cause = Cause::MissingBody;
    if (!callee->isDeclaration())
        cause = callee->isVarArg() || call.getFunctionType() != callee->getFunctionType() ? Cause::HostCall
                                                                                          : Cause::Recursion;
    else if (printsOrReads(name))
        cause = Cause::InputOutput;
    else if (allocates(name) || releases(name) ||
             is_contained({"realloc", "posix_memalign", "aligned_alloc", "strdup"}, name))
        cause = Cause::Allocation;
    else if (name.ends_with("rand48") ||
             is_contained({"rand", "random", "srand", "strtok", "time", "clock", "getenv"}, name))
        cause = Cause::HostState;
    else if (name.starts_with("omp_") || name.starts_with("__") || name.starts_with("_ZSt") ||
             name.starts_with("_ZNSt") || callee->doesNotThrow())
        cause = Cause::HostCall;
    return kernel.obstacle(cause, displayName(name), &call);
}

Verdict checkTypes(const Kernel& kernel, const Instruction& instruction) {
    SmallVector<const Type*> types{instruction.getType()};
    for (const Value* operand : instruction.operand_values())
        types.push_back(operand->getType());
    for (const Type* type : types) {
        if (type->isX86_FP80Ty() || type->isFP128Ty() || type->isHalfTy())
            return kernel.obstacle(Cause::Type, type->isX86_FP80Ty() ? "long double" : "_Float16 or __float128",
                                   &instruction);
        if (type->isIntegerTy(128) && (instruction.isIntDivRem() || instruction.isAtomic() ||
                                       isa<SIToFPInst, UIToFPInst, FPToSIInst, FPToUIInst>(instruction)))
            return kernel.obstacle(Cause::Type, "__int128", &instruction);
    }
    return std::nullopt;
}

Verdict checkGlobals(const Kernel& kernel, const Instruction& instruction) {
    for (const Value* operand : instruction.operand_values()) {
        if (!isa<Constant>(operand) || !operand->getType()->isPointerTy() ||
            (isa<CallBase>(instruction) && operand == cast<CallBase>(instruction).getCalledOperand()))
            continue;
        const Value* object = getUnderlyingObject(operand);
        if (isa<Function, BlockAddress>(object))
            return kernel.obstacle(Cause::PointerEscape, "a function or label", &instruction);
        if (const auto* global = dyn_cast<GlobalVariable>(object); global && isStaticLocal(*global))
            return kernel.obstacle(Cause::StaticLocal, displayName(global->getName()), &instruction);
    }
    return std::nullopt;
}

/// An atomic read that decides whether a loop goes on is a wait, unless the loop retries a compare-and-swap.
bool isSpinWait(Instruction& instruction, Kernel& kernel) {
    const Loop* loop = kernel.pipeline.get<LoopAnalysis>(*kernel.body).getLoopFor(instruction.getParent());
    if (!instruction.isAtomic() || loop == nullptr || instruction.use_empty())
        return false;
    if (const auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction);
        exchange && !isa<Constant>(exchange->getCompareOperand()))
        return false;
    const Taint taint = spreadTaint({&instruction}, *kernel.body, kernel.pipeline, [](const Instruction& i) {
        return isa<AtomicCmpXchgInst>(i) && !isa<Constant>(i.getOperand(1));
    });
    SmallVector<BasicBlock*> exits;
    loop->getExitingBlocks(exits);
    return any_of(exits, [&](BasicBlock* block) { return taint.values.contains(block->getTerminator()); });
}

/// The function of libm that Clang has turned into this intrinsic, if it is one.
std::string replacedFunction(const Instruction& instruction) {
    const auto* call = dyn_cast<IntrinsicInst>(&instruction);
    if (call == nullptr || call->arg_empty() || !call->getArgOperand(0)->getType()->isFloatingPointTy())
        return "";
    const StringRef name = Intrinsic::getBaseName(call->getIntrinsicID()).split('.').second;
    return (name == "minnum"   ? "fmin"
            : name == "maxnum" ? "fmax"
                               : name.str()) +
           (call->getArgOperand(0)->getType()->isFloatTy() ? "f" : "");
}

Verdict checkPortability(const Kernel& kernel, const Instruction& instruction) {
    // Old programs bring their own round() or log2(), which the host compiler may or may not call.
    if (const std::string name = replacedFunction(instruction); kernel.programFunctions->contains(name))
        return kernel.obstacle(Cause::Dialect, "the program's own " + name + "() in place of libm's", &instruction);
    for (const DILocation* place = instruction.getDebugLoc(); place != nullptr; place = place->getInlinedAt())
        if (const Obstacle* known = obstacleAt(*place, kernel.unportable))
            return kernel.obstacle(known->cause, known->subject, &instruction);
    return std::nullopt;
}

} // namespace

void lowerHostCalls(Kernel& kernel) {
    lowerQueries(kernel);
    cutErrorPaths(kernel);
    kernel.pipeline.run(*kernel.body, "simplifycfg,sroa,early-cse,simplifycfg");
    privatiseAllocations(kernel);
    kernel.pipeline.run(*kernel.body, "early-cse,adce,simplifycfg");
}

Verdict checkInstructions(Kernel& kernel) {
    kernel.pipeline.forget();
    for (Instruction& instruction : instructions(*kernel.body)) {
        if (Verdict verdict = checkPortability(kernel, instruction))
            return verdict;
        if (Verdict verdict = checkTypes(kernel, instruction))
            return verdict;
    }
    if (const auto calls = hostCalls(*kernel.body); !calls.empty())
        return explainCall(kernel, *calls.front());
    for (Instruction& instruction : instructions(*kernel.body)) {
        if (instruction.isVolatile())
            return kernel.obstacle(Cause::Volatile, "", &instruction);
        if (isa<FenceInst>(instruction) || isSpinWait(instruction, kernel))
            return kernel.obstacle(Cause::SpinWait, "", &instruction);
        const auto* call = dyn_cast<CallBase>(&instruction);
        if (call != nullptr && kernel.plan.watchesErrno &&
            (!mathFunction(*call).empty() || call->getIntrinsicID() == Intrinsic::sqrt))
            return kernel.obstacle(Cause::Errno, mathFunction(*call).empty() ? "sqrt" : mathFunction(*call), call);
        if (Verdict verdict =
                call != nullptr && isCriticalCall(calleeName(*call)) ? Verdict() : checkGlobals(kernel, instruction))
            return verdict;
    }
    return std::nullopt;
}

Verdict checkRounding(const Kernel& kernel) {
    for (const Carrier& carrier : kernel.carriers) {
        const bool sums = carrier.kind == Carrier::Kind::Folded
                              ? carrier.fold <= Fold::Multiply && carrier.cells.front().type->isFloatingPointTy()
                              : carrier.kind == Carrier::Kind::Declared &&
                                    any_of(instructions(*carrier.combiner), [](const Instruction& i) {
                                        return isa<BinaryOperator>(i) && i.getType()->isFPOrFPVectorTy();
                                    });
        if (sums)
            return kernel.obstacle(Cause::Rounding, "its floating-point reduction", nullptr);
    }
    for (const Instruction& instruction : instructions(*kernel.body)) {
        if (const auto* call = dyn_cast<CallBase>(&instruction); call && !mathFunction(*call).empty())
            return kernel.obstacle(Cause::Rounding, mathFunction(*call) + "()", call);
        const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
        if (isa<AtomicCmpXchgInst>(instruction) ||
            (update != nullptr && is_contained({AtomicRMWInst::FAdd, AtomicRMWInst::FSub}, update->getOperation())))
            return kernel.obstacle(Cause::Rounding, "the order of its atomic updates", &instruction);
        if (kernel.unit.hostFuses && instruction.getOpcode() == Instruction::FMul &&
            any_of(instruction.users(), [](const User* user) {
                return is_contained<unsigned>(
                    {Instruction::FAdd, Instruction::FSub, Instruction::FNeg, Instruction::PHI},
                    cast<Instruction>(user)->getOpcode());
            }))
            return kernel.obstacle(Cause::Rounding, "a multiply-add that the host compiler may fuse", &instruction);
    }
    return std::nullopt;
}

} // namespace aira
