#include "power/goal.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>

namespace aira::power {
namespace {

using Kind = Limit::Kind;

constexpr std::string_view kSyntax =
    "a goal is 'fastest', 'least energy', 'least energy-delay' or 'most throughput per watt2', followed by any limits "
    "in order of rank, such as 'under 150 W', 'under 300 W on the GPU', 'within 10 ms a call' or 'under 2 J a call'";

/// A name comes before any other that it starts with.
constexpr auto kObjectives = std::to_array<std::pair<std::string_view, Objective>>({
    {"fastest", Objective::Time},
    {"time", Objective::Time},
    {"energy delay", Objective::EnergyDelay},
    {"energy x delay", Objective::EnergyDelay},
    {"energy × delay", Objective::EnergyDelay},
    {"edp", Objective::EnergyDelay},
    {"energy", Objective::Energy},
    {"throughput per watt2", Objective::ThroughputPerWattSquared},
    {"throughput per watt²", Objective::ThroughputPerWattSquared},
});

struct Unit {
    std::string_view name;
    Kind kind;
    double size;
};

constexpr auto kUnits = std::to_array<Unit>({{"s", Kind::Seconds, 1},
                                             {"ms", Kind::Seconds, 1e-3},
                                             {"us", Kind::Seconds, 1e-6},
                                             {"µs", Kind::Seconds, 1e-6},
                                             {"kj", Kind::Joules, 1e3},
                                             {"j", Kind::Joules, 1},
                                             {"mj", Kind::Joules, 1e-3},
                                             {"kw", Kind::Watts, 1e3},
                                             {"w", Kind::Watts, 1}});

/// Not std::tolower, which depends on the program's locale.
char lowered(char c) {
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

/// With one space after each word.
std::string normalised(std::string_view text) {
    const auto isLetter = [](char c) { return lowered(c) >= 'a' && lowered(c) <= 'z'; };
    std::string words;
    for (const char c : std::string(text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0)) + ' ') {
        const bool joinsWords = c == '-' && !words.empty() && isLetter(words.back());
        if (!joinsWords && c != ',' && static_cast<unsigned char>(c) > ' ')
            words += c;
        else if (!words.empty() && words.back() != ' ')
            words += ' ';
    }
    return words;
}

class Reader {
public:
    explicit Reader(std::string_view words) : rest_(words) {}

    [[nodiscard]] bool atEnd() const { return rest_.empty(); }

    bool accept(std::string_view phrase) {
        const bool found = rest_.starts_with(phrase) && rest_.substr(phrase.size()).starts_with(' ');
        rest_.remove_prefix(found ? phrase.size() + 1 : 0);
        return found;
    }

    /// Its unit may follow without a space.
    std::optional<double> positiveNumber() {
        double value = 0;
        const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value, std::chars_format::fixed);
        if (constexpr double kLargest = 1e12;
            error != std::errc() || std::isnan(value) || value < 1 / kLargest || value > kLargest)
            return std::nullopt;
        rest_.remove_prefix(end - rest_.begin() + (*end == ' ' ? 1 : 0));
        return value;
    }

    [[nodiscard]] tl::unexpected<std::string> expected(const std::string& what) const {
        const std::string place = atEnd() ? "at its end" : "at '" + std::string(rest_.substr(0, rest_.find(' '))) + "'";
        return tl::make_unexpected("expected " + what + " " + place + "; " + std::string(kSyntax));
    }

private:
    std::string_view rest_;
};

tl::expected<Limit, std::string> readLimit(Reader& reader) {
    reader.accept("and");
    if (!reader.accept("under") && !reader.accept("within"))
        return reader.expected("'under' or 'within'");
    const std::optional<double> number = reader.positiveNumber();
    if (!number)
        return reader.expected("a number above 0");
    const auto* unit = std::ranges::find_if(kUnits, [&](const Unit& each) { return reader.accept(each.name); });
    if (unit == kUnits.end())
        return reader.expected("s, ms, us, J, mJ, kJ, W or kW");

    Limit limit{unit->kind, *number * unit->size};
    if (limit.kind != Kind::Watts && !reader.accept("a call"))
        reader.accept("per call");
    if (limit.kind != Kind::Seconds)
        limit.rail = reader.accept("on the gpu") ? Rail::Gpu : reader.accept("on the cpu") ? Rail::Cpu : Rail::Both;
    return limit;
}

} // namespace

tl::expected<Goal, std::string> parseGoal(std::string_view text) {
    if (text.size() > kLongestGoal)
        return tl::make_unexpected("it is longer than the limit of " + std::to_string(kLongestGoal) + " bytes");
    const std::string spelled = normalised(text);
    std::string words = spelled;
    std::ranges::transform(words, words.begin(), lowered);
    Reader reader(words);
    const bool least = reader.accept("least");
    const bool most = !least && reader.accept("most");
    const auto* named = std::ranges::find_if(kObjectives, [&](const auto& each) {
        return (each.second == Objective::ThroughputPerWattSquared ? !least : !most) && reader.accept(each.first);
    });
    if (named == kObjectives.end())
        return reader.expected("what to aim for");

    Goal goal{named->second, {}, spelled.substr(0, spelled.size() - 1)};
    while (!reader.atEnd()) {
        const auto limit = readLimit(reader);
        if (!limit)
            return tl::make_unexpected(limit.error());
        goal.limits.push_back(*limit);
    }
    return goal;
}

} // namespace aira::power
