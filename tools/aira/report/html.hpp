#pragma once

#include <string>
#include <string_view>

namespace aira::report {

/// Text as it may stand in an element or a quoted attribute. Past 600 bytes it is cut, with an ellipsis.
std::string escapeHtml(std::string_view text);

/// The longest kernels each have a colour, and the rest share one.
inline constexpr std::size_t kColouredKernels = 8;

/// The CSS class that colours the kernel of this rank.
std::string colourClass(std::size_t rank);

} // namespace aira::report
