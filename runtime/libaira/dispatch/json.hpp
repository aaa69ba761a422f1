#pragma once

#include <string>
#include <string_view>

namespace aira {

/// Appends `text` as a JSON string. Bytes that are not UTF-8, as in an old file name, are read as Latin-1.
void appendJsonString(std::string& out, std::string_view text);

} // namespace aira
