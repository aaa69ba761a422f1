#include "report/timeline.hpp"

#include "report/html.hpp"
#include "text.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace aira::report {
namespace {

constexpr std::size_t kColumns = 1000;
constexpr int kStripHeight = 40;
constexpr int kLeastHeight = 4; ///< So that a short event can still be seen.

/// How busy a column is with each colour. Columns that a span covers whole are counted by differences, so that a long
/// span costs no more than a short one.
class Strip {
public:
    void add(double from, double to, std::size_t colour) {
        const std::size_t first = std::min(static_cast<std::size_t>(from), kColumns - 1);
        const std::size_t last = std::min(static_cast<std::size_t>(to), kColumns - 1);
        constexpr double kTrace = 1e-12; // marks an event that took no time
        if (first == last) {
            busy_[first][colour] += to - from + kTrace;
            return;
        }
        busy_[first][colour] += static_cast<double>(first + 1) - from;
        busy_[last][colour] += to - static_cast<double>(last);
        ++covering_[first + 1][colour];
        --covering_[last][colour];
    }

    struct Bar {
        std::size_t colour = 0;
        int height = 0;
        bool operator==(const Bar&) const = default;
    };

    [[nodiscard]] std::vector<Bar> bars() const {
        std::vector<Bar> result;
        Shares covered{};
        for (std::size_t column = 0; column < kColumns; ++column) {
            Shares shares = busy_[column];
            for (std::size_t colour = 0; colour < shares.size(); ++colour)
                shares[colour] += covered[colour] += covering_[column][colour];
            const double total = std::min(std::accumulate(shares.begin(), shares.end(), 0.0), 1.0);
            result.push_back({static_cast<std::size_t>(std::ranges::max_element(shares) - shares.begin()),
                              total > 0 ? std::max<int>(std::lround(total * kStripHeight), kLeastHeight) : 0});
        }
        return result;
    }

private:
    using Shares = std::array<double, kColouredKernels + 1>;
    std::vector<Shares> busy_{kColumns};
    std::vector<Shares> covering_{kColumns};
};

std::string drawStrip(const Strip& strip, Lane lane, const Summary& summary) {
    const bool copies = lane == Lane::ToDevice || lane == Lane::ToHost;
    const char* name = kLaneNames.at(static_cast<std::size_t>(lane));
    const std::vector<Strip::Bar> bars = strip.bars();
    std::string html = cli::formatted(
        R"(<div class="lane"><span>%s</span><svg viewBox="0 0 %zu %d" preserveAspectRatio="none" role="img" aria-label="%s">)",
        name, kColumns, kStripHeight, name);
    for (std::size_t from = 0, to = 0; from < kColumns; from = to) {
        const Strip::Bar bar = bars[from];
        while (to < kColumns && bars[to] == bar)
            ++to;
        if (bar.height == 0)
            continue;
        const std::string what = copies                          ? "transfers"
                                 : bar.colour < kColouredKernels ? summary.kernels[bar.colour].name
                                                                 : "other kernels";
        constexpr std::size_t kLongestTip = 120;
        const auto at = [&](std::size_t column) { return cli::formatSeconds(summary.seconds * column / kColumns); };
        html += cli::formatted(
            R"(<rect class="%s" x="%zu" y="%d" width="%zu" height="%d"><title>%s, %s to %s</title></rect>)",
            copies ? "copy" : colourClass(bar.colour).c_str(), from, kStripHeight - bar.height, to - from, bar.height,
            what.size() <= kLongestTip ? escapeHtml(what).c_str() : "a kernel", at(from).c_str(), at(to).c_str());
    }
    return html + "</svg></div>\n";
}

} // namespace

std::string drawTimeline(const Summary& summary) {
    const double columnsASecond = kColumns / std::max(summary.seconds, 1e-9);
    std::array<std::optional<Strip>, kLaneNames.size()> strips;
    for (const Span& span : summary.spans) {
        std::optional<Strip>& strip = strips.at(static_cast<std::size_t>(span.lane));
        if (!strip)
            strip.emplace();
        strip->add(span.start * columnsASecond, (span.start + span.seconds) * columnsASecond,
                   std::min<std::size_t>(span.kernel, kColouredKernels));
    }

    std::string html;
    for (std::size_t lane = 0; lane < strips.size(); ++lane)
        if (strips[lane])
            html += drawStrip(*strips[lane], static_cast<Lane>(lane), summary);
    html += R"(<div class="lane"><span></span><div class="axis">)";
    constexpr int kTicks = 4;
    for (int tick = 0; tick <= kTicks; ++tick)
        html += "<span>" + cli::formatSeconds(summary.seconds * tick / kTicks) + "</span>";
    return html + "</div></div>\n";
}

} // namespace aira::report
