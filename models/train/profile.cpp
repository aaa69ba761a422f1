#include "train/profile.hpp"

#include "predictor/sealed_file.hpp"
#include "train/csv.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <span>

namespace aira::train {
namespace {

constexpr int kVersion = 1;
constexpr std::string_view kVersionColumn = "profile_version";
constexpr std::size_t kMaxFileBytes = std::size_t{64} << 20;
constexpr std::size_t kMaxTitleBytes = 1 << 16; // How far down the header may be.

struct TextField {
    std::string_view name;
    std::string Sample::* member;
};
constexpr std::array<TextField, 4> kTextFields{{{"program", &Sample::program},
                                                {"command", &Sample::command},
                                                {"kernel", &Sample::kernel},
                                                {"device", &Sample::device}}};
constexpr std::size_t kFirstNumber = 1 + kTextFields.size();
constexpr std::size_t kFirstTime = kFirstNumber + kFeatureFields.size();

std::vector<std::string> columnNames() {
    std::vector<std::string> names{std::string(kVersionColumn)};
    for (const TextField& field : kTextFields)
        names.emplace_back(field.name);
    for (const FeatureField& field : kFeatureFields)
        names.emplace_back(field.name);
    names.insert(names.end(), {"cpu_seconds", "gpu_seconds"});
    return names;
}

/// The member of a sample that a column from kFirstNumber on holds.
auto& numberIn(auto& sample, std::size_t column) {
    if (column < kFirstTime)
        return sample.features.*kFeatureFields[column - kFirstNumber].member;
    return column == kFirstTime ? sample.measured.cpuSeconds : sample.measured.gpuSeconds;
}

std::string normalised(std::string name) {
    for (char& c : name)
        c = c == ' ' || c == '-' ? '_' : static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    return decodeText(name); // Joined files can each have a byte-order mark.
}

bool isHeader(const CsvRow& row) {
    return std::ranges::any_of(row.cells, [](const std::string& cell) { return normalised(cell) == kVersionColumn; });
}

tl::unexpected<std::string> errorAt(const CsvRow& row, const std::string& message) {
    return tl::make_unexpected("line " + std::to_string(row.line) + ": " + message);
}

/// The delimiter is whatever stands beside the name of the first column.
std::optional<char> findDelimiter(std::string_view text) {
    const std::string top = normalised(std::string(text.substr(0, kMaxTitleBytes)));
    const std::size_t name = top.find(kVersionColumn);
    if (name == std::string::npos)
        return std::nullopt;
    const std::size_t after = top.find_first_of(",;\t|\r\n", name);
    const bool last = after == std::string::npos || top[after] == '\r' || top[after] == '\n';
    const std::size_t at = last ? top.find_last_of(",;\t|", name) : after;
    return at == std::string::npos ? ',' : top[at];
}

/// Rows with their cells in the order of columnNames().
tl::expected<std::vector<CsvRow>, std::string> arrange(const std::vector<CsvRow>& rows) {
    const std::vector<std::string> names = columnNames();
    std::vector<CsvRow> arranged;
    std::vector<std::size_t> positions;
    std::size_t width = 0;
    for (const CsvRow& row : rows) {
        if (isHeader(row)) {
            positions.clear();
            width = row.cells.size();
            for (const std::string& name : names) {
                if (std::ranges::count(row.cells, name, normalised) != 1)
                    return errorAt(row, "there must be exactly one column \"" + name + "\"");
                positions.push_back(std::ranges::find(row.cells, name, normalised) - row.cells.begin());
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

/// "1,234" alone is ambiguous, but times are fractions of a second, and so show which mark the file uses.
char findDecimalMark(const std::vector<CsvRow>& rows) {
    const auto shows = [&](char mark, char other) {
        return std::ranges::any_of(rows, [&](const CsvRow& row) {
            return csvNumber(row.cells.back(), mark) && !csvNumber(row.cells.back(), other);
        });
    };
    return shows(',', '.') && !shows('.', ',') ? ',' : '.';
}

tl::expected<Sample, std::string> parseSample(const CsvRow& row, const std::vector<std::string>& names, char mark) {
    if (csvNumber(row.cells[0], mark) != kVersion)
        return errorAt(row, "profile version \"" + row.cells[0] + "\", but this AIRA reads version " +
                                std::to_string(kVersion));
    Sample sample;
    for (std::size_t i = 0; i < kTextFields.size(); ++i)
        sample.*kTextFields[i].member = csvText(row.cells[1 + i]);
    if (sample.program.empty())
        return errorAt(row, "program is empty");
    sample.device = normalised(sample.device);
    if (sample.device != "gpu" && sample.device != "emu")
        return errorAt(row, "device is \"" + sample.device + "\", but must be gpu or emu");

    for (std::size_t column = kFirstNumber; column < names.size(); ++column) {
        const std::optional<double> value = csvNumber(row.cells[column], mark);
        const bool isTime = column >= kFirstTime;
        if (!value || !std::isfinite(*value) || *value < 0 || (isTime && *value == 0))
            return errorAt(row, names[column] + " is \"" + row.cells[column] + "\", but must be a finite number " +
                                    (isTime ? "above 0" : "of 0 or more"));
        numberIn(sample, column) = *value;
    }
    return sample;
}

} // namespace

std::string formatProfile(const Profile& profile) {
    const std::vector<std::string> names = columnNames();
    std::string text;
    for (const std::string& name : names)
        text += name + ',';
    text.back() = '\n';
    for (const Sample& sample : profile) {
        text += std::to_string(kVersion);
        for (const TextField& field : kTextFields)
            text += ',' + formatCsvCell(sample.*field.member);
        for (std::size_t column = kFirstNumber; column < names.size(); ++column)
            text += ',' + formatNumber(numberIn(sample, column));
        text += '\n';
    }
    return text;
}

tl::expected<Profile, std::string> parseProfile(std::string_view bytes) {
    const std::string text = decodeText(bytes);
    const std::optional<char> delimiter = findDelimiter(text);
    if (!delimiter)
        return tl::make_unexpected("not a profile: no header row has a column \"" + std::string(kVersionColumn) + "\"");
    const auto rows = parseCsv(text, *delimiter).and_then(arrange);
    if (!rows)
        return tl::make_unexpected(rows.error());

    const std::vector<std::string> names = columnNames();
    const char mark = findDecimalMark(*rows);
    Profile profile;
    for (const CsvRow& row : *rows) {
        auto sample = parseSample(row, names, mark);
        if (!sample)
            return tl::make_unexpected(sample.error());
        profile.push_back(std::move(*sample));
    }
    return profile;
}

tl::expected<Profile, std::string> readProfiles(const std::vector<std::string>& paths) {
    Profile all;
    for (const std::string& path : paths) {
        const auto profile = readWholeFile(path, kMaxFileBytes).and_then(parseProfile);
        if (!profile)
            return tl::make_unexpected(path + ": " + profile.error());
        all.insert(all.end(), profile->begin(), profile->end());
    }
    return all;
}

} // namespace aira::train
