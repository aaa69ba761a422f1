#include "components/chain_plan.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>

namespace aira::components {
namespace {

constexpr std::size_t kKeptStates = 256;
constexpr std::uint8_t kOnHost = 1;
constexpr std::uint8_t kOnDevice = 2;

struct Path {
    std::vector<std::uint8_t> places; ///< Of each array; and last, whether the device has started.
    std::vector<bool> onDevice;
    double seconds = 0;
};

} // namespace

/// A search over where the arrays are after each call. Only the cheapest states are kept, which loses nothing until a
/// chain has more than a handful of arrays.
std::vector<bool> planChain(std::span<const ChainArray> arrays, std::span<const ChainCall> calls, double startSeconds) {
    std::vector<Path> paths(1);
    for (const ChainArray& array : arrays)
        paths[0].places.push_back((array.onHost ? kOnHost : 0) | (array.onDevice ? kOnDevice : 0));
    paths[0].places.push_back(0);

    for (const ChainCall& call : calls) {
        std::map<std::vector<std::uint8_t>, Path> reached;
        for (const Path& before : paths) {
            for (const std::uint8_t side : {kOnHost, kOnDevice}) {
                Path path = before;
                path.onDevice.push_back(side == kOnDevice);
                path.seconds += side == kOnDevice ? call.deviceSeconds : call.hostSeconds;
                if (side == kOnDevice && std::exchange(path.places.back(), 1) == 0)
                    path.seconds += startSeconds;
                for (const auto [array, writes] : call.uses) {
                    path.seconds += (path.places[array] & side) == 0 ? arrays[array].moveSeconds : 0;
                    path.places[array] = writes ? side : path.places[array] | side;
                }
                if (const auto [known, isNew] = reached.try_emplace(path.places, path);
                    path.seconds < known->second.seconds)
                    known->second = path;
            }
        }
        paths.clear();
        for (auto& [places, path] : reached)
            paths.push_back(std::move(path));
        std::ranges::stable_sort(paths, {}, &Path::seconds);
        paths.resize(std::min(paths.size(), kKeptStates));
    }
    for (Path& path : paths)
        for (std::size_t array = 0; array < arrays.size(); ++array)
            path.seconds += arrays[array].onHost && path.places[array] == kOnDevice ? arrays[array].returnSeconds : 0;
    return std::ranges::min_element(paths, {}, &Path::seconds)->onDevice;
}

/// Moves one call at a time to the other side, for as long as that brings the end forward.
std::vector<bool> planOverlap(std::span<const IndependentCall> calls) {
    constexpr double kHelperSeconds = 0.5e-3;
    constexpr double kLeastGain = 0.1;
    std::vector<bool> sides;
    for (const IndependentCall& call : calls)
        sides.push_back(call.onDevice);
    const auto load = [&](bool device) {
        double seconds = 0;
        for (std::size_t i = 0; i < calls.size(); ++i)
            if (sides[i] == device)
                seconds += device ? calls[i].deviceSeconds : calls[i].hostSeconds;
        return seconds;
    };
    const double inOrder = load(false) + load(true);
    double atOnce = std::max(load(false), load(true));
    while (true) {
        std::optional<std::size_t> best;
        for (std::size_t i = 0; i < calls.size(); ++i) {
            sides[i].flip();
            if (const double seconds = std::max(load(false), load(true)); seconds < atOnce) {
                atOnce = seconds;
                best = i;
            }
            sides[i].flip();
        }
        if (!best)
            break;
        sides[*best].flip();
    }
    return atOnce + kHelperSeconds < (1 - kLeastGain) * inOrder ? sides : std::vector<bool>();
}

} // namespace aira::components
