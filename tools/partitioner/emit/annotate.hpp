#pragma once

#include "device/kernel_image.hpp"
#include "device/unit.hpp"

#include <array>

namespace aira {

/// The passes whose results can be written into the source, in the order in which they run.
inline constexpr std::array<llvm::StringLiteral, 6> kPasses{"devices", "interface", "partition",
                                                            "memory",  "balancer",  "all"};

/// `text` with a `#pragma aira` line before each loop, saying what `pass` found there. A clause that the user has
/// already written stays as it is. Directives that come from headers or macros get none.
std::string annotate(const std::string& text, const Unit& unit, const Image& image, llvm::StringRef pass);

} // namespace aira
