#pragma once

#include "device/variant.hpp"

/// A launch can be of a chunk: some of the outermost loop's trips. The footprint and the threads are the chunk's. All
/// other analyses are of the whole loop, and so hold for any chunk of it.
namespace aira {

/// Where a launch begins in dimension 0; kUnknown for a kernel that has no chunks.
Expression chunkStart(Kernel& kernel);

/// `counts`, with dimension 0 cut down to the launch's chunk.
std::vector<Expression> chunkCounts(Kernel& kernel, std::vector<Expression> counts);

/// An index in dimension 0 of the chunk, as one of the whole loop.
llvm::Value* indexInLoop(Kernel& kernel, llvm::IRBuilderBase& builder, llvm::Value* index);

/// For a variant without tiles, once all analyses are done.
void restrictToChunk(Kernel& kernel, Variant& variant);

/// Sets the flags that say in what ways a launch may depart from the loop's own schedule.
void grantFreedoms(Kernel& kernel);

} // namespace aira
