#include "flags/flag_set.hpp"

#include <array>

namespace aira::flags {

FlagSet FlagSet::withId(int id) {
    const auto take = [&id](int choices) {
        const int choice = id % choices;
        id /= choices;
        return choice;
    };
    // Of two sets that give the same code, the one with the lower id is kept, so what asks most of a launch comes last.
    FlagSet set;
    set.fuses = take(2) != 0;
    set.unrolls = take(2) != 0;
    set.vectors = static_cast<Vectors>(take(3));
    set.aggressive = take(2) != 0;
    set.isa = static_cast<Isa>(take(4));
    set.unaliased = take(2) != 0;
    return set;
}

int FlagSet::id() const {
    const int rest = (aggressive ? 1 : 0) + 2 * (static_cast<int>(isa) + 4 * (unaliased ? 1 : 0));
    return (fuses ? 1 : 0) + 2 * ((unrolls ? 1 : 0) + 2 * (static_cast<int>(vectors) + 3 * rest));
}

std::string FlagSet::name() const {
    constexpr std::array kIsas{"base", "v3", "v4", "v4w"};
    constexpr std::array kVectors{"", "-vec", "-vecall"};
    return std::string(kIsas.at(static_cast<std::size_t>(isa))) + (aggressive ? "-O3" : "-O2") +
           kVectors.at(static_cast<std::size_t>(vectors)) + (unrolls ? "-unroll" : "") + (fuses ? "-fma" : "") +
           (unaliased ? "-restrict" : "");
}

std::string versionName(int id) {
    return id == kOriginal ? "original" : FlagSet::withId(id).name();
}

std::optional<int> versionNamed(std::string_view name) {
    for (int id = kOriginal; id < kFlagSets; ++id) {
        if (versionName(id) == name)
            return id;
    }
    return std::nullopt;
}

} // namespace aira::flags
