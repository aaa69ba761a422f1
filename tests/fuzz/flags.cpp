/// Flag profiles that load can be saved again, and a flag model that loads picks as many different sets as it is asked.
#include "fuzz.hpp"
#include "resealed.hpp"
#include "train/flag_profile.hpp"

using namespace aira;

void fuzz(std::string_view bytes) {
    if (const auto profile = train::parseFlagProfile(bytes))
        REQUIRE(train::parseFlagProfile(train::formatFlagProfile(*profile)).has_value());
    if (const auto model = flags::parseFlagModel(resealed({"aira-flag-model", 1}, bytes))) {
        const std::vector<int> ids = model->choose({}, 2, flags::flagSetsUpTo(flags::Isa::V3));
        REQUIRE(ids.size() == 2 && ids[0] != ids[1]);
    }
}
