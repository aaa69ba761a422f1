#pragma once

#include <string>

namespace aira {

/// GCC's C++ accepts `double (*grid)[n] = (double (*)[n])memory;`, but to Clang no two variable lengths are alike.
/// Returns `text` with the type in each such cast named by its variable, which both accept. Lines keep their numbers.
std::string nameVlaCasts(const std::string& text);

} // namespace aira
