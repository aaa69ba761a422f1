#pragma once

#include "predictor/sealed_file.hpp"
#include "train/csv.hpp"

#include <span>

namespace aira::train {

/// A CSV file whose columns are known by name, the first of which holds the format's version in every row.
struct Table {
    std::vector<CsvRow> rows; ///< With their cells in the order of the names.
    char decimalMark = '.';
};

struct TableFormat {
    std::string_view name;
    int version = 1;
    std::vector<std::string> columns;
    std::size_t firstFraction = 0; ///< The columns from here on hold numbers that are seldom whole.
};

std::string formatHeader(const TableFormat& format);

/// Also reads a file that a spreadsheet has saved, or several that have been joined end to end.
tl::expected<Table, std::string> parseTable(const TableFormat& format, std::string_view bytes);

/// In lower case, with underscores for spaces and hyphens.
std::string normalised(std::string name);

tl::unexpected<std::string> errorAt(const CsvRow& row, const std::string& message);

/// The rows that `parse` finds in all these files. The error names the file.
template <class Rows>
tl::expected<Rows, std::string> readTables(const std::vector<std::string>& paths,
                                           tl::expected<Rows, std::string> (*parse)(std::string_view bytes)) {
    constexpr std::size_t kMaxFileBytes = std::size_t{64} << 20;
    Rows all;
    for (const std::string& path : paths) {
        const auto rows = readWholeFile(path, kMaxFileBytes).and_then(parse);
        if (!rows)
            return tl::make_unexpected(path + ": " + rows.error());
        all.insert(all.end(), rows->begin(), rows->end());
    }
    return all;
}

} // namespace aira::train
