#include "train/profile.hpp"

#include "predictor/sealed_file.hpp"
#include "train/table.hpp"

#include <array>
#include <cmath>

namespace aira::train {
namespace {

constexpr int kVersion = 1;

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

TableFormat tableFormat() {
    std::vector<std::string> names{"profile_version"};
    for (const TextField& field : kTextFields)
        names.emplace_back(field.name);
    for (const FeatureField& field : kFeatureFields)
        names.emplace_back(field.name);
    names.insert(names.end(), {"cpu_seconds", "gpu_seconds"});
    return {"profile", kVersion, names, kFirstTime};
}

/// The member of a sample that a column from kFirstNumber on holds.
auto& numberIn(auto& sample, std::size_t column) {
    if (column < kFirstTime)
        return sample.features.*kFeatureFields[column - kFirstNumber].member;
    return column == kFirstTime ? sample.measured.cpuSeconds : sample.measured.gpuSeconds;
}

tl::expected<Sample, std::string> parseSample(const CsvRow& row, const std::vector<std::string>& names, char mark) {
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
    const TableFormat format = tableFormat();
    std::string text = formatHeader(format);
    for (const Sample& sample : profile) {
        text += std::to_string(kVersion);
        for (const TextField& field : kTextFields)
            text += ',' + formatCsvCell(sample.*field.member);
        for (std::size_t column = kFirstNumber; column < format.columns.size(); ++column)
            text += ',' + formatNumber(numberIn(sample, column));
        text += '\n';
    }
    return text;
}

tl::expected<Profile, std::string> parseProfile(std::string_view bytes) {
    const TableFormat format = tableFormat();
    const auto table = parseTable(format, bytes);
    if (!table)
        return tl::make_unexpected(table.error());
    Profile profile;
    for (const CsvRow& row : table->rows) {
        auto sample = parseSample(row, format.columns, table->decimalMark);
        if (!sample)
            return tl::make_unexpected(sample.error());
        profile.push_back(std::move(*sample));
    }
    return profile;
}

tl::expected<Profile, std::string> readProfiles(const std::vector<std::string>& paths) {
    return readTables(paths, parseProfile);
}

} // namespace aira::train
