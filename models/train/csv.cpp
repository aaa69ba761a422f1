#include "train/csv.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

namespace aira::train {
namespace {

constexpr std::string_view kFormulaStarts = "=+-@'";
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
constexpr std::size_t kMostCells = 16384;    // In a row; as many as a spreadsheet has.
constexpr std::size_t kLongestNumber = 1024; // Room for any double, written out and grouped.

void appendUtf8(std::string& out, char32_t code) {
    const int continuations = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    constexpr std::array<unsigned, 4> kLeads{0, 0xc0, 0xe0, 0xf0};
    out += static_cast<char>(kLeads[continuations] | code >> (6 * continuations));
    for (int i = continuations - 1; i >= 0; --i)
        out += static_cast<char>(0x80 | (code >> (6 * i) & 0x3f));
}

std::string fromUtf16(std::string_view bytes, bool bigEndian) {
    const auto unit = [&](std::size_t at) -> char32_t {
        return static_cast<unsigned char>(bytes[at + (bigEndian ? 0 : 1)]) << 8 |
               static_cast<unsigned char>(bytes[at + (bigEndian ? 1 : 0)]);
    };
    std::string text;
    for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
        char32_t code = unit(at);
        if (code >= 0xd800 && code < 0xdc00 && at + 3 < bytes.size()) {
            at += 2;
            code = 0x10000 + ((code & 0x3ff) << 10 | (unit(at) & 0x3ff));
        }
        appendUtf8(text, code);
    }
    return text;
}

std::string trimmed(std::string_view text) {
    for (std::size_t before = 0; before != text.size();) {
        before = text.size();
        for (const std::string_view space : {std::string_view(" "), std::string_view("\t"), kNoBreakSpace}) {
            text.remove_prefix(text.starts_with(space) ? space.size() : 0);
            text.remove_suffix(text.ends_with(space) ? space.size() : 0);
        }
    }
    return std::string(text);
}

/// Removes group separators from the digits before the decimal mark, if each stands before exactly three digits.
bool ungroup(std::string& digits, char otherMark) {
    const std::array<std::string_view, 5> separators{{{&otherMark, 1}, " ", "'", kNoBreakSpace, "\xE2\x80\xAF"}};
    for (const std::string_view separator : separators) {
        std::size_t tail = 3;
        for (std::size_t at = 0; (at = digits.rfind(separator)) != std::string::npos; tail += 3) {
            if (at == 0 || digits.front() == '0' || digits.size() - at - separator.size() != tail)
                return false;
            digits.erase(at, separator.size());
        }
        if (tail > 3 && digits.size() > tail)
            return false;
    }
    return true;
}

} // namespace

std::string decodeText(std::string_view bytes) {
    if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
        return fromUtf16(bytes.substr(2), bytes.front() == '\xFE');
    return std::string(bytes.starts_with("\xEF\xBB\xBF") ? bytes.substr(3) : bytes);
}

tl::expected<std::vector<CsvRow>, std::string> parseCsv(std::string_view text, char delimiter) {
    std::vector<CsvRow> rows;
    std::size_t line = 1;
    CsvRow row{line, {}};
    std::string cell;
    bool quoted = false;
    bool mayOpen = true; // Only a cell's first quotation mark can.
    const auto endCell = [&] {
        row.cells.push_back(trimmed(std::exchange(cell, {})));
        mayOpen = true;
    };
    const auto endRow = [&] {
        endCell();
        if (!std::ranges::all_of(row.cells, &std::string::empty))
            rows.push_back(std::move(row));
        row = {line, {}};
    };

    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        const char next = at + 1 < text.size() ? text[at + 1] : '\0';
        if (c == '\r' && next == '\n')
            continue;
        const bool lineEnd = c == '\n' || c == '\r';
        line += lineEnd ? 1 : 0;
        if (row.cells.size() == kMostCells)
            return tl::make_unexpected("line " + std::to_string(row.line) + ": more than the limit of " +
                                       std::to_string(kMostCells) + " cells");
        if (c == '"' && quoted && next == '"')
            cell += text[++at];
        else if (c == '"' && (quoted || (std::exchange(mayOpen, false) && trimmed(cell).empty())))
            quoted = !quoted;
        else if (!quoted && c == delimiter)
            endCell();
        else if (!quoted && lineEnd)
            endRow();
        else
            cell += c;
    }
    if (quoted)
        return tl::make_unexpected("line " + std::to_string(row.line) + ": a quotation mark is never closed");
    endRow();
    return rows;
}

std::string formatCsvCell(std::string_view text) {
    const bool formula = !text.empty() && kFormulaStarts.find(text.front()) != std::string_view::npos;
    std::string cell = formula ? "'" : "";
    for (const char c : text)
        cell.append(c == '"' ? 2 : 1, c);
    return cell.find_first_of(",;\t\"\r\n") == std::string::npos ? cell : '"' + cell + '"';
}

std::string csvText(std::string_view cell) {
    const bool guarded = cell.size() > 1 && cell[0] == '\'' && kFormulaStarts.find(cell[1]) != std::string_view::npos;
    return std::string(cell.substr(guarded ? 1 : 0));
}

std::optional<double> csvNumber(std::string_view cell, char decimalMark) {
    if (cell.size() > kLongestNumber)
        return std::nullopt;
    cell.remove_prefix(cell.starts_with('+') ? 1 : 0);
    const std::size_t mark = std::min(cell.find(decimalMark), cell.size());
    std::string text(cell.substr(0, mark));
    if (!ungroup(text, decimalMark == '.' ? ',' : '.'))
        return std::nullopt;
    if (mark < cell.size())
        text.append(".").append(cell.substr(mark + 1));

    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

} // namespace aira::train
