#include "dispatch/warning.hpp"

#include <unistd.h>

#include <algorithm>
#include <string>

namespace aira {

void warn(std::string_view message) {
    std::string line = "aira: " + std::string(message);
    std::ranges::replace_if(line, [](unsigned char c) { return c < ' '; }, '?'); // It may quote the user's text.
    line += '\n';
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, line.data(), line.size());
}

} // namespace aira
