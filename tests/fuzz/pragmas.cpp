/// The tokens of `#pragma aira` are refused, or give no identifier that is not one of them.
#include "fuzz.hpp"
#include "plan/directions.hpp"

#include <algorithm>
#include <iterator>
#include <sstream>

void fuzz(std::string_view bytes) {
    std::istringstream text{std::string(bytes)};
    const std::vector<std::string> tokens(std::istream_iterator<std::string>(text), {});
    aira::Directions directions;
    if (!aira::readDirections(tokens, directions).empty())
        return;
    REQUIRE(tokens.back() == ")");
    for (const auto& names :
         {directions.scratch, directions.discard, directions.interface.value_or(directions.scratch)})
        for (const std::string& name : names)
            REQUIRE(std::ranges::count(tokens, name) > 0 ||
                    name.find_first_not_of("abcdefghijklmnopqrstuvwxyz") != name.npos);
}
