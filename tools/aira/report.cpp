#include "commands.hpp"
#include "driver/files.hpp"
#include "flags.hpp"
#include "predictor/sealed_file.hpp"
#include "report/page.hpp"
#include "report/perfetto.hpp"
#include "report/source_lines.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>

namespace aira::cli {
namespace {

using Text = tl::expected<std::string, std::string>;

Text convertTrace(const std::string& path, bool perfetto) {
    if (std::error_code unknown; std::filesystem::is_directory(path, unknown))
        return tl::make_unexpected("it is a folder");
    std::ifstream trace(path == "-" ? "/dev/stdin" : path, std::ios::binary);
    if (!trace)
        return tl::make_unexpected(std::string("cannot read it: ") + std::strerror(errno));

    const auto mention = [&](const report::Damage& damage) {
        if (const std::string problem = damage.describe(); !problem.empty())
            complain("warning: " + path + ": " + problem);
    };
    if (perfetto)
        return report::convertForPerfetto(trace).map([&](report::PerfettoTrace converted) {
            mention(converted.damage);
            return std::move(converted.json);
        });
    return report::summarise(trace).map([&](report::Summary summary) {
        mention(summary.damage);
        report::findSourceLines(summary.hostAccesses);
        return report::formatPage(summary, driver::Path(path).filename().string());
    });
}

} // namespace

int makeReport(Arguments arguments) {
    const auto flags = Flags::parse(arguments, {}, {"-o", "--format"}, 1);
    if (!flags)
        return badUsage("report: " + flags.error());
    if (flags->operands.empty())
        return badUsage("report: no trace is given; run the program with AIRA_TRACE=FILE to make one");
    const std::string& trace = flags->operands.front();
    const std::string format =
        flags->valueOr("--format", flags->valueOr("-o", "").ends_with(".json") ? "perfetto" : "html");
    if (format != "html" && format != "perfetto")
        return badUsage("report: --format must be html or perfetto, not '" + format + "'");
    const std::string output = flags->valueOr(
        "-o", trace == "-"
                  ? "-"
                  : driver::Path(trace).replace_extension(format == "html" ? ".html" : ".perfetto.json").string());
    if (driver::isSameFile(trace, output))
        return badUsage("report: the report would replace the trace, " + trace);

    const Text text = convertTrace(trace, format == "perfetto");
    if (!text) {
        complain(trace + ": " + text.error());
        return kFailure;
    }
    if (output == "-" || output == "/dev/stdout") {
        std::fwrite(text->data(), 1, text->size(), stdout);
        return 0;
    }
    if (const auto written = writeAtomically(output, *text); !written) {
        complain(output + ": " + written.error());
        return kFailure;
    }
    std::puts(output.c_str());
    return 0;
}

} // namespace aira::cli
