#include "train/table.hpp"

#include <algorithm>
#include <cctype>

namespace aira::train {
namespace {

constexpr std::size_t kMaxTitleBytes = 1 << 16; // How far down the header may be.

/// The delimiter is whatever stands beside the name of the first column.
std::optional<char> findDelimiter(std::string_view text, const std::string& firstColumn) {
    const std::string top = normalised(std::string(text.substr(0, kMaxTitleBytes)));
    const std::size_t name = top.find(firstColumn);
    if (name == std::string::npos)
        return std::nullopt;
    const std::size_t after = top.find_first_of(",;\t|\r\n", name);
    const bool last = after == std::string::npos || top[after] == '\r' || top[after] == '\n';
    const std::size_t at = last ? top.find_last_of(",;\t|", name) : after;
    return at == std::string::npos ? ',' : top[at];
}

tl::expected<std::vector<CsvRow>, std::string> arrange(const std::vector<CsvRow>& rows,
                                                       std::span<const std::string> names) {
    std::vector<CsvRow> arranged;
    std::vector<std::size_t> positions;
    std::size_t width = 0;
    for (const CsvRow& row : rows) {
        std::vector<std::string> words(row.cells.size());
        std::ranges::transform(row.cells, words.begin(), normalised);
        if (std::ranges::find(words, names.front()) != words.end()) {
            positions.clear();
            width = row.cells.size();
            for (const std::string& name : names) {
                if (std::ranges::count(words, normalised(name)) != 1)
                    return errorAt(row, "there must be exactly one column \"" + name + "\"");
                positions.push_back(std::ranges::find(words, normalised(name)) - words.begin());
            }
        } else if (!positions.empty() && !row.cells.front().starts_with('#')) {
            const auto surplus = std::span(row.cells).subspan(std::min(width, row.cells.size()));
            if (row.cells.size() <= std::ranges::max(positions) || !std::ranges::all_of(surplus, &std::string::empty))
                return errorAt(row, std::to_string(row.cells.size()) + " cells, but the header has " +
                                        std::to_string(width));
            CsvRow& cells = arranged.emplace_back(CsvRow{row.line, {}});
            for (const std::size_t position : positions)
                cells.cells.push_back(row.cells[position]);
        }
    }
    return arranged;
}

/// "1,234" alone is ambiguous, but fractions show which mark the file uses.
char findDecimalMark(const std::vector<CsvRow>& rows, std::size_t firstFraction) {
    const auto shows = [&](char mark, char other) {
        return std::ranges::any_of(rows, [&](const CsvRow& row) {
            return std::ranges::any_of(std::span(row.cells).subspan(firstFraction), [&](const std::string& cell) {
                return csvNumber(cell, mark) && !csvNumber(cell, other);
            });
        });
    };
    return shows(',', '.') && !shows('.', ',') ? ',' : '.';
}

} // namespace

std::string normalised(std::string name) {
    for (char& c : name)
        c = c == ' ' || c == '-' ? '_' : static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    return decodeText(name); // Joined files can each have a byte-order mark.
}

tl::unexpected<std::string> errorAt(const CsvRow& row, const std::string& message) {
    return tl::make_unexpected("line " + std::to_string(row.line) + ": " + message);
}

std::string formatHeader(const TableFormat& format) {
    std::string text;
    for (const std::string& name : format.columns)
        text += name + ',';
    text.back() = '\n';
    return text;
}

tl::expected<Table, std::string> parseTable(const TableFormat& format, std::string_view bytes) {
    const std::string text = decodeText(bytes);
    const std::string name(format.name);
    const std::optional<char> delimiter = findDelimiter(text, format.columns.front());
    if (!delimiter)
        return tl::make_unexpected("not a " + name + ": no header row has a column \"" + format.columns.front() + "\"");
    auto rows = parseCsv(text, *delimiter).and_then([&](const auto& all) { return arrange(all, format.columns); });
    if (!rows)
        return tl::make_unexpected(rows.error());
    const char mark = findDecimalMark(*rows, format.firstFraction);
    for (const CsvRow& row : *rows) {
        if (csvNumber(row.cells[0], mark) != format.version)
            return errorAt(row, name + " version \"" + row.cells[0] + "\", but this AIRA reads version " +
                                    std::to_string(format.version));
    }
    return Table{std::move(*rows), mark};
}

} // namespace aira::train
