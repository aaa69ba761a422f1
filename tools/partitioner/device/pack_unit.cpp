#include "device/pack_unit.hpp"

#include "device/pipeline.hpp"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/GlobalStatus.h>

namespace aira {

using namespace llvm;

namespace {

constexpr StringLiteral kStaticPrefix = "aira.static.";
constexpr StringLiteral kLocalPrefix = "aira.local.";
constexpr std::uint64_t kLargeGlobal = 64;

std::vector<CallBase*> callsOf(Module& module, StringRef name) {
    std::vector<CallBase*> calls;
    if (Function* callee = module.getFunction(name))
        for (User* user : callee->users())
            if (auto* call = dyn_cast<CallBase>(user))
                calls.push_back(call);
    return calls;
}

std::string constantArgument(const CallBase& call, unsigned index) {
    return std::to_string(cast<ConstantInt>(call.getArgOperand(index))->getZExtValue());
}

/// Labels the outlined functions, and keeps them alive once their callers are gone.
void labelOutlined(Module& module, StringRef marker, const StringMap<std::string>& instances) {
    for (CallBase* call : callsOf(module, marker)) {
        Function& function = *call->getFunction();
        if (auto* instance = dyn_cast<CallBase>(call->getArgOperand(1))) {
            function.addFnAttr(kInstanceAttribute, instances.lookup(instance->getCalledOperand()->getName()));
            instance->getCalledFunction()->setDoesNotAccessMemory();
            instance->getCalledFunction()->setDoesNotThrow();
            instance->getCalledFunction()->setWillReturn();
        }
        function.addFnAttr(kSiteAttribute, constantArgument(*call, 0));
        if (call->arg_size() > 2)
            function.addFnAttr(kReductionAttribute, constantArgument(*call, 2));
        function.setLinkage(GlobalValue::ExternalLinkage);
        function.setComdat(nullptr);
    }
}

/// A function that starts a team can never be part of a kernel. All that must remain of it is that fact.
void hollowHostFunctions(Module& module) {
    SmallPtrSet<Function*, 16> hosts;
    for (CallBase* call : callsOf(module, "__kmpc_fork_call"))
        if (!call->getFunction()->hasFnAttribute(kSiteAttribute))
            hosts.insert(call->getFunction());
    for (Function* function : hosts) {
        const auto linkage = function->getLinkage();
        function->deleteBody();
        function->setLinkage(linkage);
        IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", function));
        builder.CreateCall(module.getOrInsertFunction("__kmpc_aira_parallel", builder.getVoidTy()));
        if (function->getReturnType()->isVoidTy())
            builder.CreateRetVoid();
        else
            builder.CreateRet(PoisonValue::get(function->getReturnType()));
    }
    for (Function& function : module)
        // The linker may choose another definition of a weak function.
        if (function.getName() == "main" || function.isInterposable()) {
            function.deleteBody();
            function.setComdat(nullptr);
        }
}

/// Simplification could fold such an expression away, in Clang's order, before a kernel is checked for its line.
void pinUnportable(Module& module, ArrayRef<Obstacle> unportable) {
    DenseSet<unsigned> lines;
    for (const Obstacle& obstacle : unportable)
        lines.insert(obstacle.where.line);
    for (Function& function : module)
        for (Instruction& instruction : instructions(function))
            if (const DILocation* place = instruction.getDebugLoc();
                isa<CallBase, LoadInst, StoreInst>(instruction) && place != nullptr &&
                lines.contains(place->getLine()) && obstacleAt(*place, unportable) != nullptr)
                IRBuilder<>(&instruction).CreateIntrinsic(Intrinsic::sideeffect, {}, {});
}

bool makesSystemCalls(Module& module) {
    for (Function& function : module)
        for (const Instruction& instruction : instructions(function))
            if (const auto* call = dyn_cast<CallBase>(&instruction); call && call->isInlineAsm())
                if (StringRef(cast<InlineAsm>(call->getCalledOperand())->getAsmString()).contains("syscall"))
                    return true;
    return StringRef(module.getModuleInlineAsm()).contains("syscall");
}

void makeDeclaration(GlobalVariable& global) {
    global.setInitializer(nullptr);
    global.setLinkage(GlobalValue::ExternalLinkage);
    global.setComdat(nullptr);
}

/// Turns variables into declarations. Returns those that the host source may have to name.
StringMap<std::pair<UnitGlobal, bool>> declareVariables(Module& module, const std::string& unitId) {
    StringMap<std::pair<UnitGlobal, bool>> defined;
    for (GlobalVariable& global : module.globals()) {
        if (global.isDeclaration() || global.isConstant() || global.getName().starts_with("llvm."))
            continue;
        GlobalStatus status;
        const bool addressTaken = GlobalStatus::analyzeGlobal(&global, status);
        if (global.hasLocalLinkage() && !addressTaken && status.StoredType == GlobalStatus::NotStored &&
            global.getValueType()->isSingleValueType() && !global.getValueType()->isPointerTy()) {
            global.setConstant(true);
            global.setThreadLocal(false);
            continue;
        }
        const std::string name = global.getName().str();
        UnitGlobal entry{name, "", module.getDataLayout().getTypeAllocSize(global.getValueType())};
        const bool nameable = !StringRef(name).contains('.') && !name.starts_with("_ZG") &&
                              !(name.starts_with("_ZZ") && global.hasLocalLinkage());
        if (global.hasLocalLinkage() || !nameable) {
            global.setName((nameable ? kStaticPrefix : kLocalPrefix) + unitId + "." + name);
            entry.symbol = global.getName();
            entry.aliasOf = name;
        }
        if (nameable && !global.isThreadLocal())
            defined[entry.symbol] = {entry, entry.size >= kLargeGlobal && (addressTaken || !global.hasLocalLinkage())};
        makeDeclaration(global);
    }
    return defined;
}

} // namespace

void packUnit(Module& module, const std::string& unitId, const StringMap<std::string>& instances, Unit& unit) {
    unit.unprotected |= makesSystemCalls(module);
    module.setModuleInlineAsm("");
    labelOutlined(module, "aira_device_kernel", instances);
    labelOutlined(module, "aira_device_reduction", instances);
    const auto defined = declareVariables(module, unitId);
    hollowHostFunctions(module);
    for (const char* name : {"llvm.global_ctors", "llvm.global_dtors", "llvm.used", "llvm.compiler.used"})
        if (GlobalVariable* list = module.getNamedGlobal(name))
            list->eraseFromParent();
    Pipeline().run(module, "globaldce");
    pinUnportable(module, unit.unportable);

    for (const auto& [symbol, entry] : defined)
        if (entry.second || entry.first.aliasOf.empty() || module.getNamedGlobal(symbol) != nullptr)
            unit.globals.push_back(entry.first);
    llvm::sort(unit.globals, [](const UnitGlobal& a, const UnitGlobal& b) { return a.symbol < b.symbol; });
    for (const GlobalValue& value : module.global_values())
        if (!value.isDeclarationForLinker() && !value.hasLocalLinkage() && !value.isDiscardableIfUnused())
            unit.functions.push_back(value.getName().str());
    raw_string_ostream out(unit.bitcode);
    WriteBitcodeToFile(module, out);
}

const Obstacle* obstacleAt(const DILocation& place, ArrayRef<Obstacle> obstacles) {
    const auto* found = find_if(obstacles, [&](const Obstacle& known) {
        return known.where.line == place.getLine() && StringRef(known.where.file).ends_with(place.getFilename());
    });
    return found != obstacles.end() ? found : nullptr;
}

bool isStaticLocal(const GlobalVariable& global) {
    return global.getName().starts_with(kLocalPrefix);
}

std::string displayName(StringRef symbol) {
    if (symbol.consume_front(kStaticPrefix) || symbol.consume_front(kLocalPrefix))
        symbol = symbol.split('.').second;
    // LLVM tells namesakes apart with ".NUMBER", and a static local of C is "function.variable".
    if (unsigned number = 0; !symbol.rsplit('.').second.getAsInteger(10, number))
        symbol = symbol.rsplit('.').first;
    if (!symbol.starts_with("_Z"))
        return symbol.substr(symbol.rfind('.') + 1).str();
    const std::unique_ptr<char, decltype(&std::free)> name(itaniumDemangle(symbol, false), std::free);
    const StringRef full = name ? name.get() : symbol;
    return (full.contains("operator") ? full : full.take_until([](char character) { return character == '<'; })).str();
}

} // namespace aira
