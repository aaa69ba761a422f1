#include "flags/flag_model.hpp"

#include "predictor/sealed_file.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace aira::flags {
namespace {

constexpr FileFormat kFormat{"aira-flag-model", 1};
constexpr std::size_t kMaxFileBytes = std::size_t{16} << 20;
constexpr double kGainUnit = 0.01;
constexpr double kLargestGain = 10;
constexpr double kLeastReach = 1e-3;

std::vector<double> weigh(const FlagModel& model, const Shape& shape) {
    std::vector<double> distances;
    for (const Example& example : model.examples) {
        double& distance = distances.emplace_back();
        for (std::size_t trait = 0; trait < kTraits; ++trait) {
            const double difference = static_cast<double>(example.shape[trait] - shape[trait]) / kFullTrait;
            distance += difference * difference;
        }
    }
    // Measured from the nearest, so that a kernel unlike any other still has neighbours.
    const double nearest = distances.empty() ? 0 : std::ranges::min(distances);
    for (double& distance : distances)
        distance = std::exp((nearest - distance) / (model.reach * model.reach));
    return distances;
}

tl::expected<FlagModel, std::string> parse(const std::string& body) {
    WordReader reader(body);
    FlagModel model;
    reader.expect("reach");
    model.reach = reader.number();
    reader.expect("widest");
    model.widest = static_cast<Isa>(reader.count(static_cast<std::uint64_t>(Isa::V4Wide)));
    while (reader.good() && !reader.atEnd()) {
        Example& example = model.examples.emplace_back();
        reader.expect("shape");
        for (int& trait : example.shape)
            trait = static_cast<int>(reader.count(kFullTrait));
        reader.expect("gains");
        for (const int id : flagSetsUpTo(model.widest))
            example.gains[id] = std::clamp(reader.number() * kGainUnit, -kLargestGain, kLargestGain);
    }
    if (!reader.good() || model.reach < kLeastReach || model.examples.empty())
        return tl::make_unexpected("a number is missing, misplaced or out of range");
    return model;
}

} // namespace

double Example::bestGain(std::span<const int> ids) const {
    double best = 0;
    for (const int id : ids)
        best = std::max(best, gains.at(id));
    return best;
}

std::vector<int> FlagModel::choose(const Shape& shape, std::size_t count, std::span<const int> allowed,
                                   bool withOriginal) const {
    const auto isUndemanding = [](int id) { return FlagSet::withId(id).isUndemanding(); };
    const std::vector<double> weights = weigh(*this, shape);
    std::vector<int> left(allowed.begin(), allowed.end());
    std::erase_if(left, [&](int id) { return FlagSet::withId(id).isa > widest; });
    std::vector<int> chosen;
    std::vector<double> gained(examples.size(), withOriginal ? 0 : -kLargestGain);
    // A set's own gain breaks ties, and makes the first pick one that is safe to start with.
    const auto worth = [&](int id) {
        constexpr double kForItself = 0.05;
        double sum = 0;
        for (std::size_t i = 0; i < examples.size(); ++i)
            sum += weights[i] * (std::max(examples[i].gains[id], gained[i]) + kForItself * examples[i].gains[id]);
        return sum;
    };
    while (chosen.size() < count && !left.empty()) {
        if ((count > 1 || !withOriginal) && chosen.size() + 1 == count && std::ranges::none_of(chosen, isUndemanding) &&
            std::ranges::any_of(left, isUndemanding))
            std::erase_if(left, std::not_fn(isUndemanding));
        std::vector<double> worths(left.size());
        std::ranges::transform(left, worths.begin(), worth);
        const auto best = left.begin() + (std::ranges::max_element(worths) - worths.begin());
        for (std::size_t i = 0; i < examples.size(); ++i)
            gained[i] = std::max(gained[i], examples[i].gains[*best]);
        chosen.push_back(*best);
        left.erase(best);
    }
    return chosen;
}

std::vector<int> FlagModel::chooseToBuild(const Shape& shape, std::size_t count, std::span<const int> allowed,
                                          bool withOriginal) const {
    std::vector<int> chosen = choose(shape, count, allowed, withOriginal);
    if (widest >= Isa::V4 || chosen.size() < 2)
        return chosen;
    FlagSet twin = FlagSet::withId(chosen.front());
    twin.isa = Isa::V4Wide;
    if (twin.vectors != Vectors::None && std::ranges::find(allowed, twin.id()) != allowed.end())
        chosen.push_back(twin.id());
    return chosen;
}

std::vector<int> flagSetsUpTo(Isa widest) {
    std::vector<int> ids(kFlagSets);
    std::iota(ids.begin(), ids.end(), 0);
    std::erase_if(ids, [&](int id) { return FlagSet::withId(id).isa > widest; });
    return ids;
}

std::string formatFlagModel(const FlagModel& model) {
    std::string body = "reach " + formatNumber(model.reach);
    body += " widest " + std::to_string(static_cast<int>(model.widest));
    for (const Example& example : model.examples) {
        body += "\nshape";
        for (const int trait : example.shape)
            body += ' ' + std::to_string(trait);
        body += " gains";
        for (const int id : flagSetsUpTo(model.widest))
            body += ' ' + std::to_string(std::lround(example.gains[id] / kGainUnit));
    }
    return seal(kFormat, body + '\n');
}

tl::expected<FlagModel, std::string> parseFlagModel(std::string_view text) {
    return unseal(kFormat, text).and_then(parse);
}

tl::expected<FlagModel, std::string> loadFlagModel(const std::string& path) {
    return readWholeFile(path, kMaxFileBytes).and_then(parseFlagModel).map_error([&](const std::string& problem) {
        return path + ": " + problem;
    });
}

} // namespace aira::flags
