#pragma once

#include <llvm/IR/IRBuilder.h>

/// While the passes work on a kernel's body, whatever comes from outside the iteration is a call of an undefined
/// function, a marker. LLVM's optimiser carries them along like any call, and building the entry replaces them.
namespace aira {

enum class Marker : std::uint8_t {
    Value,    ///< An expression of the launch, such as a captured pointer.
    Index,    ///< The iteration's position in one dimension, from 0.
    Variable, ///< The address of a capture whose storage is not decided yet.
    Owner,    ///< omp_get_thread_num()
    In,       ///< A field of the iteration's contribution to the results, by its offset.
    Out,      ///< Sets such a field.
    Scratch,  ///< The thread's private memory in the device's main memory.
    Lane,     ///< Which of the threads that share an iteration this is.
    Lanes,    ///< How many of them the launch asks for.
    End,      ///< Where an iteration that has not given up ends.
    Size,     ///< Holds the size of a captured variable-length array.
    GiveUp,   ///< See AIRA_KERNEL_MAY_GIVE_UP. A return follows it.
};

/// Calls the marker with a number, and for Marker::Out a value.
llvm::CallInst* createMarker(llvm::IRBuilderBase& builder, Marker marker, llvm::Type* type, std::int64_t number = 0,
                             llvm::Value* value = nullptr);

/// The marker's number, if `value` is that marker.
std::optional<int> markerNumber(const llvm::Value* value, Marker marker);

bool isMarker(const llvm::Value* value);

std::vector<llvm::CallInst*> findMarkers(llvm::Function& function, Marker marker);

/// The calls of a function by its name.
std::vector<llvm::CallInst*> findCalls(llvm::Function& function, llvm::StringRef callee);

/// Ends the iteration just before `instruction`, giving up, where `condition` holds; always, if it is null.
void giveUpBefore(llvm::Instruction* instruction, llvm::Value* condition = nullptr);

/// The body's Marker::End.
llvm::Instruction* endOfIteration(llvm::Function& body);

void replaceAndErase(llvm::Instruction* instruction, llvm::Value* replacement);

} // namespace aira
