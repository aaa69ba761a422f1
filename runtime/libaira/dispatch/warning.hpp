#pragma once

#include <string_view>

namespace aira {

/// Prints "aira: MESSAGE" as one line on standard error, without touching the program's stdio buffers.
void warn(std::string_view message);

} // namespace aira
