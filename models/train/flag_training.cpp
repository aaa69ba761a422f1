#include "train/flag_training.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

namespace aira::train {
namespace {

constexpr double kEverywhere = 1e9;
constexpr std::array kReaches{0.2, 0.3, 0.45, 0.7, 1.0, kEverywhere};
constexpr int kDraws = 200;

std::set<std::string> programsOf(const FlagProfile& samples) {
    std::set<std::string> programs;
    for (const FlagSample& sample : samples)
        programs.insert(sample.program);
    return programs;
}

flags::Isa widestOf(const FlagProfile& samples) {
    return std::ranges::min(samples, {}, &FlagSample::widest).widest;
}

flags::FlagModel modelOf(const FlagProfile& samples, double reach, flags::Isa widest) {
    flags::FlagModel model{{}, reach, widest};
    for (const FlagSample& sample : samples)
        model.examples.push_back(sample.example);
    return model;
}

/// As the compiler has them.
std::vector<int> allowedFor(const FlagSample& sample, flags::Isa widest) {
    std::vector<int> ids = flags::flagSetsUpTo(widest);
    std::erase_if(ids, [&](int id) {
        return flags::FlagSet::withId(id).unaliased && sample.example.shape[flags::Restricted] == 0;
    });
    return ids;
}

/// The mean gain, with each program predicted by what `train` makes of the others.
template <class Train>
double heldOutGain(const FlagProfile& samples, std::size_t count, Train train) {
    double sum = 0;
    for (const std::string& program : programsOf(samples)) {
        FlagProfile others = samples;
        std::erase_if(others, [&](const FlagSample& sample) { return sample.program == program; });
        const flags::FlagModel model = train(others);
        for (const FlagSample& sample : samples) {
            if (sample.program == program)
                sum += sample.example.bestGain(
                    model.choose(sample.example.shape, count, allowedFor(sample, model.widest)));
        }
    }
    return sum / static_cast<double>(samples.size());
}

flags::FlagModel fitted(const FlagProfile& samples, std::size_t count, flags::Isa widest) {
    double bestReach = kEverywhere;
    double bestGain = 0;
    for (const double reach : programsOf(samples).size() > 1 ? std::span(kReaches) : std::span<const double>()) {
        const double gain =
            heldOutGain(samples, count, [&](const FlagProfile& others) { return modelOf(others, reach, widest); });
        if (gain >= bestGain) {
            bestGain = gain;
            bestReach = reach;
        }
    }
    return modelOf(samples, bestReach, widest);
}

double randomGain(const FlagSample& sample, std::size_t count, flags::Isa widest, std::mt19937& random) {
    std::vector<int> ids = allowedFor(sample, widest);
    count = std::min(count, ids.size());
    double sum = 0;
    for (int draw = 0; draw < kDraws; ++draw) {
        // Not std::shuffle, whose order differs between libraries.
        for (std::size_t i = 0; i < count; ++i)
            std::swap(ids[i], ids[i + random() % (ids.size() - i)]);
        sum += sample.example.bestGain(std::span(ids).first(count));
    }
    return sum / kDraws;
}

} // namespace

tl::expected<flags::FlagModel, std::string> fitFlags(const FlagProfile& samples, std::size_t count) {
    if (samples.empty())
        return tl::make_unexpected("the profiles hold no samples");
    return fitted(samples, count, widestOf(samples));
}

tl::expected<FlagEvaluation, std::string> evaluateFlags(const FlagProfile& samples, std::size_t count,
                                                        std::uint32_t seed) {
    FlagEvaluation result{programsOf(samples).size(), samples.size(), count};
    if (result.programs < 2)
        return tl::make_unexpected("holding out whole programs needs two or more, and the profiles have " +
                                   std::to_string(result.programs));
    const flags::Isa widest = widestOf(samples);
    const auto size = static_cast<double>(samples.size());
    std::mt19937 random(seed);
    for (const FlagSample& sample : samples) {
        result.random *= std::exp(randomGain(sample, count, widest, random) / size);
        result.exhaustive *= std::exp(sample.example.bestGain(allowedFor(sample, widest)) / size);
    }
    result.fixed = std::exp(
        heldOutGain(samples, count, [&](const FlagProfile& others) { return modelOf(others, kEverywhere, widest); }));
    result.model =
        std::exp(heldOutGain(samples, count, [&](const FlagProfile& others) { return fitted(others, count, widest); }));
    return result;
}

std::string formatTable(const FlagEvaluation& e) {
    return fmt::format("{0} kernels from {1} programs, each program held out\n"
                       "The best version's speed over -O2 without vectors, as a geometric mean:\n\n"
                       "{3:7.3f}x  {2} sets at random\n"
                       "{4:7.3f}x  the {2} sets that suit the other programs best\n"
                       "{5:7.3f}x  the model's {2} sets\n"
                       "{6:7.3f}x  all sets\n",
                       e.samples, e.programs, e.count, e.random, e.fixed, e.model, e.exhaustive);
}

/// Rounded, so that figures which tie are equal, although they were summed in different orders.
std::string formatJson(const FlagEvaluation& e) {
    return fmt::format(
               R"({{"version":1,"samples":{},"programs":{},"count":{},"random":{:.6g},"fixed":{:.6g},"model":{:.6g},"exhaustive":{:.6g}}})",
               e.samples, e.programs, e.count, e.random, e.fixed, e.model, e.exhaustive) +
           '\n';
}

} // namespace aira::train
