#pragma once

#include "device/unit.hpp"

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/DebugLoc.h>
#include <llvm/IR/Module.h>

namespace aira {

/// Attributes of the functions that were outlined from the device source.
inline constexpr llvm::StringLiteral kSiteAttribute = "aira-site";
inline constexpr llvm::StringLiteral kInstanceAttribute = "aira-instance";
inline constexpr llvm::StringLiteral kReductionAttribute = "aira-reduction"; ///< Its value is the slot.

/// Reduces the IR of a device source to what a device might run, and stores it in `unit`.
///
/// What remains is pure code and constants. Every variable becomes a declaration of the host's own, so a function can
/// be linked into any number of other units. `instances` gives the host's name for each `aira_instance<Tag>`.
void packUnit(llvm::Module& module, const std::string& unitId, const llvm::StringMap<std::string>& instances,
              Unit& unit);

/// The first of `obstacles` that is on the same line as `place`, or null.
const Obstacle* obstacleAt(const llvm::DILocation& place, llvm::ArrayRef<Obstacle> obstacles);

/// Whether `global` stands for a static local variable, which has no symbol that an image could refer to.
bool isStaticLocal(const llvm::GlobalVariable& global);

/// A function's or variable's name as the user wrote it.
std::string displayName(llvm::StringRef symbol);

} // namespace aira
