#pragma once

#include "device/variant.hpp"

namespace aira {

/// Marks an entry that is to have as many registers as it can use.
inline constexpr llvm::StringLiteral kRoomyAttribute = "aira-roomy";

/// Marks a function `void(ptr parameters, i64 block)` as an entry. Its value is 1 for a fallback, else 0.
inline constexpr llvm::StringLiteral kEntryAttribute = "aira-entry";

inline constexpr std::int64_t kWarp = 32;
inline constexpr std::int32_t kBlockThreads = 256; // skeleton.h's AIRA_BLOCK_THREADS

/// Wraps each variant in an entry that any back end can finish, and completes `kernel.image`.
/// The markers become loads from the parameter block, and the skeleton's `aira_run` does the rest.
Verdict buildEntries(Kernel& kernel, std::vector<Variant>& variants, const std::string& name);

} // namespace aira
