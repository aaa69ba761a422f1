/// A tuning record that loads can be saved again, and gives the tuner an option that the kernel has.
#include "dispatch/tuning/record.hpp"
#include "fuzz.hpp"

#include <algorithm>

using namespace aira::tuning;

namespace {

struct Plain final : Occasion {
    [[nodiscard]] bool allows(int /*version*/) const override { return true; }
    [[nodiscard]] double advantage(Option /*a*/, double aSeconds, Option /*b*/, double bSeconds) const override {
        return bSeconds / aSeconds;
    }
};

} // namespace

void fuzz(std::string_view bytes) {
    bytes.remove_prefix(bytes.find('\n') + 1);
    auto record = parseRecord(std::string(bytes.substr(0, bytes.rfind("checksum"))));
    if (!record)
        return;
    REQUIRE(parseRecord(formatRecord(*record)).map(formatRecord) == formatRecord(*record));
    const std::array versions{40, 7};
    Plain occasion;
    occasion.versions = versions;
    occasion.team = 4;
    occasion.shrinkable = true;
    for (const auto& [size, findings] : record->sizes) {
        Tuner tuner(findings);
        for (int launch = 0; launch < 4; ++launch) {
            const Tuner::Turn turn = tuner.next(occasion, record->budget);
            REQUIRE(std::ranges::count(versions, turn.option.version) == 1 && turn.option.threads < occasion.team);
            tuner.record(occasion, turn, 1, 1, record->budget);
        }
    }
}
