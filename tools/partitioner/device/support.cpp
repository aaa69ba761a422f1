#include "device/support.hpp"

#include "kernel/process.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace aira {

using namespace llvm;

CallInst* callLibrary(IRBuilderBase& builder, StringRef name, Type* result, ArrayRef<Value*> arguments) {
    SmallVector<Type*> types;
    for (const Value* argument : arguments)
        types.push_back(argument->getType());
    Module& module = *builder.GetInsertBlock()->getModule();
    return builder.CreateCall(module.getOrInsertFunction(name, FunctionType::get(result, types, false)), arguments);
}

Value* toWord(IRBuilderBase& builder, Value* value) {
    return builder.CreateZExt(builder.CreateBitCast(value, builder.getIntNTy(value->getType()->getScalarSizeInBits())),
                              builder.getInt64Ty());
}

Value* fromWord(IRBuilderBase& builder, Value* word, Type* type) {
    return builder.CreateBitCast(builder.CreateTrunc(word, builder.getIntNTy(type->getScalarSizeInBits())), type);
}

Error linkNeeded(Module& module, const std::string& path) {
    auto bytes = readFile(path);
    return bytes ? linkNeeded(module, MemoryBufferRef(*bytes, path)) : bytes.takeError();
}

Error linkNeeded(Module& module, MemoryBufferRef bytes) {
    auto library = getLazyBitcodeModule(bytes, module.getContext());
    if (!library)
        return library.takeError();
    if (Error error = (*library)->materializeMetadata())
        return error;
    // Files may have been compiled with different flags, none of which matter here.
    if (NamedMDNode* flags = (*library)->getModuleFlagsMetadata())
        flags->clearOperands();
    (*library)->addModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
    (*library)->setTargetTriple(module.getTargetTriple());
    (*library)->setDataLayout(module.getDataLayout());
    if (Linker::linkModules(module, std::move(*library), Linker::LinkOnlyNeeded))
        return createStringError("cannot link the device code of " + bytes.getBufferIdentifier());
    return Error::success();
}

std::string installedFile(StringRef name) {
    const std::string program = sys::fs::getMainExecutable(nullptr, nullptr);
    return (sys::path::parent_path(sys::path::parent_path(program)) + "/share/aira/" + name).str();
}

} // namespace aira
