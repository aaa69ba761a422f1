#include "device/link_callees.hpp"

#include "device/pack_unit.hpp"
#include "device/support.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>

#include <set>

namespace aira {

using namespace llvm;

namespace {

/// The symbols that outlined functions can reach, and that `module` does not define.
std::set<std::string> missingSymbols(Module& module) {
    SetVector<const Value*> reached;
    for (const Function& function : module)
        if (function.hasFnAttribute(kSiteAttribute))
            reached.insert(&function);
    std::set<std::string> missing;
    for (size_t next = 0; next < reached.size(); ++next) {
        const auto* constant = cast<Constant>(reached[next]);
        reached.insert(constant->value_op_begin(),
                       isa<BlockAddress>(constant) ? constant->value_op_begin() : constant->value_op_end());
        if (isa<GlobalValue>(constant) && cast<GlobalValue>(constant)->isDeclaration())
            missing.insert(constant->getName().str());
        if (const auto* function = dyn_cast<Function>(constant))
            for (const Instruction& instruction : instructions(*function))
                for (const Value* operand : instruction.operand_values())
                    if (isa<Constant>(operand) && !isa<ConstantData>(operand))
                        reached.insert(operand);
    }
    return missing;
}

} // namespace

Error linkCallees(Module& module, ArrayRef<Unit> program) {
    StringMap<const Unit*> definitions;
    for (const Unit& unit : program)
        for (const std::string& symbol : unit.functions)
            definitions.try_emplace(symbol, &unit);
    if (NamedMDNode* flags = module.getModuleFlagsMetadata())
        flags->clearOperands();
    module.addModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);

    for (bool linked = true; linked;) {
        SetVector<const Unit*> needed;
        for (const std::string& symbol : missingSymbols(module))
            if (const auto found = definitions.find(symbol); found != definitions.end()) {
                needed.insert(found->second);
                definitions.erase(found);
            }
        for (const Unit* unit : needed)
            if (Error error = linkNeeded(module, MemoryBufferRef(unit->bitcode, unit->source)))
                return error;
        linked = !needed.empty();
    }
    // The passes call these later.
    for (const char* name : {"aira_owner", "aira_is_owners_last", "aira_note_write", "aira_was_written",
                             "aira_transaction_begin", "aira_transaction_lock", "aira_transaction_end"})
        module.getOrInsertFunction(name, Type::getVoidTy(module.getContext()));
    for (const char* library : {"support.bc", "libc.bc"})
        if (Error error = linkNeeded(module, installedFile(library)))
            return error;

    // Only the code matters from here on, not the processor or the options that it was meant for.
    for (Function& function : module)
        for (const char* attribute : {"target-cpu", "target-features", "tune-cpu", "min-legal-vector-width",
                                      "frame-pointer", "stack-protector-buffer-size"})
            function.removeFnAttr(attribute);
    return Error::success();
}

std::vector<Function*> outlinedIterations(Module& module, size_t site) {
    std::vector<Function*> functions;
    for (Function& function : module)
        if (!function.isDeclaration() && !function.hasFnAttribute(kReductionAttribute) &&
            function.getFnAttribute(kSiteAttribute).getValueAsString() == std::to_string(site))
            functions.push_back(&function);
    return functions;
}

} // namespace aira
