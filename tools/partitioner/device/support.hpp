#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MemoryBufferRef.h>

namespace aira {

/// Calls a function of library/support.c or of a skeleton, which is linked in later.
llvm::CallInst* callLibrary(llvm::IRBuilderBase& builder, llvm::StringRef name, llvm::Type* result,
                            llvm::ArrayRef<llvm::Value*> arguments);

/// The library takes a number of up to 64 bits, of any type, as the low bits of a word.
llvm::Value* toWord(llvm::IRBuilderBase& builder, llvm::Value* value);
llvm::Value* fromWord(llvm::IRBuilderBase& builder, llvm::Value* word, llvm::Type* type);

/// Links what `module` needs of the bitcode file at `path`.
llvm::Error linkNeeded(llvm::Module& module, const std::string& path);

/// Links what `module` needs of the bitcode in `bytes`.
llvm::Error linkNeeded(llvm::Module& module, llvm::MemoryBufferRef bytes);

/// The path of a file that is installed with AIRA, under share/aira.
std::string installedFile(llvm::StringRef name);

} // namespace aira
