#include "report/page.hpp"

#include "report/advice.hpp"
#include "report/html.hpp"
#include "report/timeline.hpp"
#include "text.hpp"

#include <span>

namespace aira::report {
namespace {

using cli::counted;
using cli::formatBytes;
using cli::formatCount;
using cli::formatSeconds;

constexpr std::size_t kKernelsShown = 200;
constexpr std::size_t kPlacementsShown = 4;
constexpr std::size_t kAccessesShown = 50;

constexpr const char* kStyle =
#include "page.css.inc"
    ;

template <class Item>
std::span<const Item> firstOf(const std::vector<Item>& items, std::size_t count) {
    return std::span(items).first(std::min(items.size(), count));
}

std::string note(const std::string& html) {
    return R"(<p class="note">)" + html + "</p>\n";
}

/// Isolated, so that right-to-left marks in a name cannot reorder what stands beside it.
std::string name(std::string_view text) {
    return "<bdi>" + escapeHtml(text) + "</bdi>";
}

std::string row(const char* cell, std::initializer_list<std::string> cells) {
    std::string html = "<tr>";
    for (const std::string& content : cells)
        html += cli::formatted("<%s>%s</%s>", cell, content.c_str(), cell);
    return html + "</tr>\n";
}

std::string table(std::initializer_list<std::string> headings, const std::string& bodies) {
    return R"(<div class="scroll"><table><thead>)" + row("th", headings) + "</thead>" + bodies + "</table></div>\n";
}

std::string section(const char* id, const char* heading, const std::string& html) {
    return cli::formatted("<section id=\"%s\"><h2>%s</h2>\n", id, heading) + html + "</section>\n";
}

std::string share(double seconds, const Summary& summary) {
    return cli::formatted("%.0f%%", summary.seconds > 0 ? 100 * seconds / summary.seconds : 0.0);
}

std::string totals(const Summary& summary) {
    const auto figure = [](const std::string& label, const std::string& value) {
        return "<div><dt>" + label + "</dt><dd>" + value + "</dd></div>";
    };
    return "<dl>" + figure("First to last event", formatSeconds(summary.seconds)) +
           figure("Launches", formatCount(summary.launches)) +
           figure("Between kernels", share(summary.outsideSeconds, summary)) +
           figure("To the device", formatBytes(summary.bytesToDevice)) +
           figure("To the host", formatBytes(summary.bytesToHost)) +
           (summary.processes > 1 ? figure("Processes", formatCount(summary.processes)) : "") + "</dl>\n";
}

std::string adviceList(const Summary& summary) {
    std::string items;
    for (const Advice& advice : advise(summary))
        items += "<li><b>" + escapeHtml(advice.change) + R"(</b> <span class="note">at most )" +
                 formatSeconds(advice.seconds) + ", " + share(advice.seconds, summary) + "</span><p>" +
                 escapeHtml(advice.evidence) + "</p></li>\n";
    return items.empty() ? "<p>Nothing that the trace can name takes 1% of the time.</p>\n"
                         : "<ol>" + items + "</ol>\n";
}

std::string kernelRows(const Kernel& kernel, std::size_t rank, const Summary& summary) {
    std::string html =
        row("td", {"<i class=\"" + colourClass(rank) + "\"></i>" + name(kernel.name), formatSeconds(kernel.seconds),
                   share(kernel.seconds, summary), formatCount(kernel.launches),
                   formatSeconds(kernel.seconds / kernel.launches), formatSeconds(kernel.transferSeconds),
                   formatBytes(kernel.bytesToDevice), formatBytes(kernel.bytesToHost)});
    const auto why = [&](const std::string& text) {
        html += R"(<tr class="why"><td colspan="8">)" + text + "</td></tr>\n";
    };
    for (const Placement& placement : firstOf(kernel.placements, kPlacementsShown))
        why("<b>" + escapeHtml(placement.device) + "</b>, " + counted(placement.launches, "launch", "launches") + ", " +
            formatSeconds(placement.seconds) + ": " + escapeHtml(placement.reason));
    if (kernel.placements.size() > kPlacementsShown)
        why("and " + counted(kernel.placements.size() - kPlacementsShown, "other reason", "other reasons"));
    return "<tbody>" + html + "</tbody>";
}

std::string kernelTable(const Summary& summary) {
    std::string bodies;
    std::size_t rank = 0;
    for (const Kernel& kernel : firstOf(summary.kernels, kKernelsShown))
        bodies += kernelRows(kernel, rank++, summary);
    std::string html = table(
        {"Kernel, and why it ran where it did", "Time", "Share", "Launches", "Each", "Moving", "To device", "To host"},
        bodies);
    if (rank < summary.kernels.size())
        html += note("Not shown: " + counted(summary.kernels.size() - rank, "shorter kernel", "shorter kernels") + ".");
    if (summary.processes > 1)
        html += note("Times are summed over processes, so shares can pass 100%.");
    return html;
}

std::string accessTable(const Summary& summary) {
    if (summary.hostAccesses.empty())
        return "<p>No host code pulled data back from a device.</p>\n";
    std::string rows;
    for (const HostAccess& access : firstOf(summary.hostAccesses, kAccessesShown))
        rows += row("td", {name(access.place), formatSeconds(access.seconds), formatBytes(access.bytes),
                           formatCount(access.copies)});
    const std::size_t hidden = summary.hostAccesses.size() - std::min(summary.hostAccesses.size(), kAccessesShown);
    return table({"Where", "Time", "Data", "Copies"}, "<tbody>" + rows + "</tbody>") +
           (hidden > 0 ? note("Not shown: " + counted(hidden, "cheaper place", "cheaper places") + ".") : "") +
           note("Lines are shown for programs built with -g that are still where they ran.");
}

std::string findings(const Summary& summary) {
    if (summary.spans.empty())
        return "<p>The trace holds no launches. Was the program compiled and linked by aira-cc with -fopenmp?</p>\n";
    return totals(summary) + section("advice", "What would gain most", adviceList(summary)) +
           section("timeline", "Timeline",
                   drawTimeline(summary) + note("Height is how busy a device was, and colour is the kernel below. To "
                                                "zoom in, open the output of aira report --format perfetto.")) +
           section("kernels", "Kernels", kernelTable(summary)) +
           section("host", "Host code that pulled data back", accessTable(summary));
}

} // namespace

std::string formatPage(const Summary& summary, std::string_view traceName) {
    const std::string damage = summary.damage.describe();
    return R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="aira )" AIRA_VERSION R"(">
<title>AIRA report: )" +
           escapeHtml(traceName) + "</title>\n<style>" + kStyle +
           "</style></head>\n<body><h1>AIRA report: " + name(traceName) + "</h1>\n" +
           (damage.empty() ? "" : R"(<p class="warning">)" + damage + "</p>\n") + findings(summary) +
           "</body></html>\n";
}

} // namespace aira::report
