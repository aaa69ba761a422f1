#pragma once

#include "flags/shape.hpp"

#include <optional>
#include <string>
#include <vector>

namespace aira::flags {

/// What a stub tells libaira about its kernel's versions:
///
///     aira-versions 1 shape 50 30 ... versions 93 as 93 189 as 189 191 as 189
struct VersionTable {
    struct Entry {
        int id = 0;
        int code = 0; ///< The version that holds its code: itself, unless the two came out the same.
    };

    Shape shape{};
    std::vector<Entry> entries; ///< The most promising first.

    /// The versions that have code, the most promising first.
    [[nodiscard]] std::vector<int> distinct() const;
};

/// All that comes before the first entry.
std::string formatTableHead(const Shape& shape);

/// Empty for a table of another format.
std::optional<VersionTable> parseVersionTable(std::string_view text);

} // namespace aira::flags
