#pragma once

#include "words.hpp"

#include <string>
#include <string_view>

namespace aira::driver {

/// Splits the text of an `@file` as GCC does: at white space, with quotes and backslashes.
Words splitResponseFile(std::string_view text);

/// The text that `splitResponseFile` reads back as `words`.
std::string joinResponseFile(const Words& words);

/// Replaces each `@file` by its words. One that cannot be read, or that includes itself, stays as it is, so that the
/// host compiler is the one to complain.
Words expandResponseFiles(const Words& words);

} // namespace aira::driver
