#include "train/plot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace aira::train {
namespace {

constexpr double kSide = 340;
constexpr double kMargin = 60;
constexpr int kLeastDecade = -6; // Times beyond these are drawn at the edge.
constexpr int kMostDecade = 1;
constexpr std::array kLabels{"1 µs", "10 µs", "100 µs", "1 ms", "10 ms", "100 ms", "1 s", "10 s"};

double along(double seconds) {
    return kSide * std::clamp((std::log10(seconds) - kLeastDecade) / (kMostDecade - kLeastDecade), 0.0, 1.0);
}

std::string axes(const char* title) {
    std::string svg =
        fmt::format(R"svg(<text x="{0}" y="-14" font-size="14">{1}</text><text x="{0}" y="{2}">measured</text>)svg"
                    R"svg(<text transform="translate(-48 {0}) rotate(-90)">predicted</text>)svg",
                    kSide / 2, title, kSide + 36);
    for (int decade = kLeastDecade; decade <= kMostDecade; ++decade) {
        const double at = along(std::pow(10, decade));
        svg +=
            fmt::format(R"(<path d="M{0:.0f} 0V{2}M0 {1:.0f}H{2}" stroke="#ddd"/><text x="{0:.0f}" y="{3}">{4}</text>)"
                        R"(<text x="-5" y="{5:.0f}" text-anchor="end">{4}</text>)"
                        "\n",
                        at, kSide - at, kSide, kSide + 16, kLabels.at(decade - kLeastDecade), kSide - at + 4);
    }
    return svg + fmt::format(R"(<path d="M0 {0}L{0} 0" stroke="#555"/>)"
                             "\n",
                             kSide);
}

/// Each point is a line of no length, with round ends.
std::string points(const Profile& samples, std::span<const Prediction> predicted, double Prediction::* device,
                   const char* colour) {
    std::string path;
    for (std::size_t i = 0; i < samples.size(); ++i)
        path +=
            fmt::format("M{:.0f} {:.0f}h0", along(samples[i].measured.*device), kSide - along(predicted[i].*device));
    return fmt::format(R"(<path d="{}" stroke="{}" stroke-width="2.5" stroke-linecap="round" opacity="0.7"/>)"
                       "\n",
                       path, colour);
}

} // namespace

std::string plotPredictions(const Profile& samples, std::span<const Prediction> predicted) {
    const double width = kSide + 1.5 * kMargin;
    const auto panel = [&](int column, const char* title, double Prediction::* device, const char* colour) {
        return fmt::format(R"svg(<g transform="translate({} {})">{}{}</g>)svg"
                           "\n",
                           kMargin + column * width, kMargin * 2 / 3, axes(title),
                           points(samples, predicted, device, colour));
    };
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {} {}" font-family="sans-serif" font-size="11" )"
        R"(text-anchor="middle"><rect width="100%" height="100%" fill="white"/>)"
        "\n{}{}</svg>\n",
        2 * width, width, panel(0, "CPU", &Prediction::cpuSeconds, "#0072b2"),
        panel(1, "GPU", &Prediction::gpuSeconds, "#009e73"));
}

} // namespace aira::train
