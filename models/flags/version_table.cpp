#include "flags/version_table.hpp"

#include "flags/flag_set.hpp"
#include "predictor/sealed_file.hpp"

#include <algorithm>

namespace aira::flags {

std::vector<int> VersionTable::distinct() const {
    std::vector<int> ids;
    for (const Entry& entry : entries) {
        if (std::ranges::find(ids, entry.code) == ids.end())
            ids.push_back(entry.code);
    }
    return ids;
}

std::string formatTableHead(const Shape& shape) {
    std::string text = "aira-versions 1 shape";
    for (const int trait : shape)
        text += ' ' + std::to_string(trait);
    return text + " versions";
}

std::optional<VersionTable> parseVersionTable(std::string_view text) {
    WordReader reader(text);
    VersionTable table;
    for (const char* keyword : {"aira-versions", "1", "shape"})
        reader.expect(keyword);
    for (int& trait : table.shape)
        trait = static_cast<int>(reader.count(kFullTrait));
    reader.expect("versions");
    while (reader.good() && !reader.atEnd()) {
        const auto id = static_cast<int>(reader.count(kFlagSets - 1));
        reader.expect("as");
        table.entries.push_back({id, static_cast<int>(reader.count(kFlagSets - 1))});
    }
    return reader.good() ? std::optional(table) : std::nullopt;
}

} // namespace aira::flags
