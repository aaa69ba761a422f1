#pragma once

#include "device/kernel.hpp"

namespace aira {

/// One load, store, atomic operation or block copy at a known place in a variable.
struct Touch {
    llvm::Instruction* instruction = nullptr;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    llvm::Type* type = nullptr; ///< Null for a block copy.
    bool reads = false;
    bool writes = false;
};

/// Whether an iteration can read a cell before it has written it.
enum class Exposure : std::uint8_t { Never, Maybe, Surely };

struct CellUse {
    Cell cell;
    std::vector<llvm::Instruction*> reads;
    std::vector<llvm::Instruction*> writes;
    Exposure exposure = Exposure::Never;
};

/// How the body uses one captured variable.
struct VariableUse {
    unsigned slot = 0;
    llvm::Instruction* address = nullptr;
    std::vector<Touch> touches;
    std::vector<CellUse> cells;
    bool split = true;    ///< Every use is a touch, so the variable is nothing but its cells.
    bool written = false; ///< Perhaps: it is also true where the address escapes.
};

/// Follows the address that a Marker::Variable gives.
VariableUse analyseVariable(llvm::CallInst* address, Pipeline& pipeline);

} // namespace aira
