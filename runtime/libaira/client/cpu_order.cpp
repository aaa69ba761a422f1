#include "client/cpu_order.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace aira::client {
namespace {

constexpr std::size_t kWordBits = 64;

/// For a list of CPUs, the first, which names the group. 0 if there is no such file.
int firstNumberIn(const std::string& path) {
    std::array<char, 16> text{};
    int number = 0;
    if (const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC); descriptor >= 0) {
        std::from_chars(text.data(), text.data() + std::max<ssize_t>(read(descriptor, text.data(), text.size()), 0),
                        number);
        close(descriptor);
    }
    return number;
}

} // namespace

std::vector<int> orderCpus(const protocol::CpuMask& mask, const std::string& folder) {
    std::vector<std::array<int, 4>> places;
    for (std::size_t cpu = 0; cpu < mask.size() * kWordBits; ++cpu) {
        if ((mask[cpu / kWordBits] >> cpu % kWordBits & 1) == 0)
            continue;
        const std::string own = folder + "/cpu" + std::to_string(cpu);
        places.push_back({firstNumberIn(own + "/topology/physical_package_id"),
                          firstNumberIn(own + "/cache/index3/shared_cpu_list"),
                          firstNumberIn(own + "/topology/thread_siblings_list"), static_cast<int>(cpu)});
    }
    std::ranges::sort(places);
    std::vector<int> order(places.size());
    std::ranges::transform(places, order.begin(), [](const auto& each) { return each.back(); });
    return order;
}

/// Starting from the leader keeps programs that place their teams alike out of each other's way.
protocol::CpuMask place(std::span<const int> order, int leader, int threads, protocol::Placement placement) {
    protocol::CpuMask mask{};
    const auto count = static_cast<std::size_t>(threads);
    if (placement == protocol::Placement::Free || count >= order.size())
        return mask;
    const std::size_t own = (std::ranges::find(order, leader) - order.begin()) % order.size();
    for (std::size_t thread = 0; thread < count; ++thread) {
        const std::size_t at = placement == protocol::Placement::Close ? own / count * count + thread
                                                                       : own + thread * order.size() / count;
        const auto cpu = static_cast<std::size_t>(order[at % order.size()]);
        mask.at(cpu / kWordBits) |= std::uint64_t{1} << cpu % kWordBits;
    }
    return mask;
}

bool CpuClaims::take(int cpu) {
    const std::uint64_t bit = std::uint64_t{1} << cpu % 64;
    return cpu / 64 >= std::ssize(words_) || (words_.at(cpu / 64).fetch_or(bit) & bit) == 0;
}

std::optional<int> CpuClaims::takeNext(int after, const protocol::CpuMask& allowed) {
    const int cpus = 64 * static_cast<int>(allowed.size());
    for (int step = 1; step < cpus; ++step) {
        if (const int cpu = (after + step) % cpus; (allowed.at(cpu / 64) >> cpu % 64 & 1) != 0 && take(cpu))
            return cpu;
    }
    return std::nullopt;
}

} // namespace aira::client
