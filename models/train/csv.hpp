#pragma once

#include <tl/expected.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace aira::train {

struct CsvRow {
    std::size_t line = 0;
    std::vector<std::string> cells; ///< Trimmed of spaces.
};

/// The same text in UTF-8, without a byte-order mark. Spreadsheets save "Unicode text" as UTF-16.
std::string decodeText(std::string_view bytes);

/// Splits text as RFC 4180 does, with any kind of line end. Leaves out rows that hold nothing.
tl::expected<std::vector<CsvRow>, std::string> parseCsv(std::string_view text, char delimiter);

/// A cell as it should be written: quoted if need be, and never taken for a formula by a spreadsheet.
std::string formatCsvCell(std::string_view text);
/// Undoes formatCsvCell's guard against formulas.
std::string csvText(std::string_view cell);

/// Reads a number with this decimal mark. The other mark, spaces or apostrophes may group thousands.
std::optional<double> csvNumber(std::string_view cell, char decimalMark);

} // namespace aira::train
