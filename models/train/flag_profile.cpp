#include "train/flag_profile.hpp"

#include "predictor/sealed_file.hpp"
#include "train/table.hpp"

#include <cmath>

namespace aira::train {
namespace {

constexpr int kVersion = 1;
constexpr std::size_t kFirstTrait = 4;
constexpr std::size_t kFirstSet = kFirstTrait + flags::kTraits;

TableFormat tableFormat() {
    std::vector<std::string> names{"flags_version", "program", "command", "kernel"};
    names.insert(names.end(), flags::kTraitNames.begin(), flags::kTraitNames.end());
    for (int id = 0; id < flags::kFlagSets; ++id)
        names.push_back(flags::versionName(id));
    return {"flag profile", kVersion, names, kFirstSet};
}

tl::expected<FlagSample, std::string> parseSample(const CsvRow& row, const TableFormat& format, char mark) {
    FlagSample sample{csvText(row.cells[1]), csvText(row.cells[2]), csvText(row.cells[3]), {}};
    const auto wrong = [&](std::size_t column, const char* expected) {
        return errorAt(row, format.columns[column] + " is \"" + row.cells[column] + "\", but must be " + expected);
    };
    if (sample.program.empty())
        return errorAt(row, "program is empty");
    for (std::size_t column = kFirstTrait; column < kFirstSet; ++column) {
        const double value = csvNumber(row.cells[column], mark).value_or(-1);
        if (std::isnan(value) || value < 0 || value > flags::kFullTrait)
            return wrong(column, "a number from 0 to 100");
        sample.example.shape.at(column - kFirstTrait) = static_cast<int>(value);
    }
    for (int id = 0; id < flags::kFlagSets; ++id) {
        if (!row.cells[kFirstSet + id].empty())
            sample.widest = std::max(sample.widest, flags::FlagSet::withId(id).isa);
    }
    for (const int id : flags::flagSetsUpTo(sample.widest)) {
        const double speed = csvNumber(row.cells[kFirstSet + id], mark).value_or(0);
        if (!std::isnormal(speed) || speed < 0)
            return wrong(kFirstSet + id, "a finite number above 0");
        sample.example.gains.at(id) = std::log(speed);
    }
    return sample;
}

} // namespace

std::string formatFlagProfile(const FlagProfile& profile) {
    constexpr double kHundredths = 100;
    std::string text = formatHeader(tableFormat());
    for (const FlagSample& sample : profile) {
        text += std::to_string(kVersion);
        for (const std::string* cell : {&sample.program, &sample.command, &sample.kernel})
            text += ',' + formatCsvCell(*cell);
        for (const int trait : sample.example.shape)
            text += ',' + std::to_string(trait);
        for (int id = 0; id < flags::kFlagSets; ++id) {
            const double speed = std::max(std::round(kHundredths * std::exp(sample.example.gains.at(id))), 1.0);
            text += ',' + (flags::FlagSet::withId(id).isa <= sample.widest ? formatNumber(speed / kHundredths) : "");
        }
        text += '\n';
    }
    return text;
}

tl::expected<FlagProfile, std::string> parseFlagProfile(std::string_view bytes) {
    const TableFormat format = tableFormat();
    const auto table = parseTable(format, bytes);
    if (!table)
        return tl::make_unexpected(table.error());
    FlagProfile profile;
    for (const CsvRow& row : table->rows) {
        auto sample = parseSample(row, format, table->decimalMark);
        if (!sample)
            return tl::make_unexpected(sample.error());
        profile.push_back(std::move(*sample));
    }
    return profile;
}

tl::expected<FlagProfile, std::string> readFlagProfiles(const std::vector<std::string>& paths) {
    return readTables(paths, parseFlagProfile);
}

} // namespace aira::train
