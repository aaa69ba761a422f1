#pragma once

#include <string>
#include <vector>

namespace aira::driver {

/// A command, or a part of one. Commands never pass through a shell.
using Words = std::vector<std::string>;

inline Words& operator+=(Words& words, const Words& more) {
    words.insert(words.end(), more.begin(), more.end());
    return words;
}

inline Words operator+(Words words, const Words& more) {
    words += more;
    return words;
}

} // namespace aira::driver
