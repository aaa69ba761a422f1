// Three ways to sort many runs of numbers, of which each is the best at some length. AIRA learns which.
//
//     c++ -O2 sorting.cpp $(pkg-config --cflags --libs aira) -o sorting && ./sorting

#include <aira/component.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <vector>

struct Runs {
    static constexpr const char* kName = "sort";
    std::uint32_t* keys;
    std::size_t count;
    std::size_t length;

    void describe(aira_call& call) const {
        call.operands[0] = aira::operand(keys, count * length, AIRA_UPDATES);
        call.work = static_cast<double>(count * length);
        call.properties[0] = static_cast<double>(length);
    }
};

/// Without a branch: each key's place is the number of keys that come before it.
void byCounting(const Runs& runs, const aira_context& /*context*/) {
    std::vector<std::uint32_t> copy;
    for (std::uint32_t* run = runs.keys; run != runs.keys + runs.count * runs.length; run += runs.length) {
        copy.assign(run, run + runs.length);
        for (std::size_t i = 0; i < runs.length; ++i) {
            std::size_t place = 0;
            for (std::size_t j = 0; j < runs.length; ++j)
                place += copy[j] < copy[i] + std::uint64_t{j < i} ? 1 : 0;
            run[place] = copy[i];
        }
    }
}

void byComparing(const Runs& runs, const aira_context& /*context*/) {
    for (std::size_t run = 0; run < runs.count; ++run)
        std::sort(runs.keys + run * runs.length, runs.keys + (run + 1) * runs.length);
}

void byDigits(const Runs& runs, const aira_context& /*context*/) {
    std::vector<std::uint32_t> spare(runs.length);
    for (std::size_t run = 0; run < runs.count; ++run) {
        std::uint32_t* from = runs.keys + run * runs.length;
        std::uint32_t* to = spare.data();
        for (int shift = 0; shift < 32; shift += 8, std::swap(from, to)) {
            std::array<std::size_t, 256> places{};
            for (std::size_t i = 0; i < runs.length; ++i)
                ++places[from[i] >> shift & 255];
            std::exclusive_scan(places.begin(), places.end(), places.begin(), std::size_t{0});
            for (std::size_t i = 0; i < runs.length; ++i)
                to[places[from[i] >> shift & 255]++] = from[i];
        }
    }
}

bool isShort(const Runs& runs) {
    return runs.length <= 100;
}

AIRA_VARIANT(sort, counting, AIRA_CPU, aira::run<Runs, byCounting>, aira::suits<Runs, isShort>);
AIRA_VARIANT(sort, comparing, AIRA_CPU, aira::run<Runs, byComparing>);
AIRA_VARIANT(sort, digits, AIRA_CPU, aira::run<Runs, byDigits>);

template <class Sort>
void measure(const char* name, int rounds, Sort sort) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): every way gets the same keys
    std::vector<std::uint32_t> keys(1 << 16);
    std::chrono::duration<double> time{};
    for (int round = 0; round < rounds; ++round) {
        for (const std::size_t length : {4, 16, 1024, 65536}) {
            std::generate(keys.begin(), keys.end(), std::ref(random));
            const auto start = std::chrono::steady_clock::now();
            sort(Runs{keys.data(), keys.size() / length, length});
            time += std::chrono::steady_clock::now() - start;
            if (!std::is_sorted(keys.end() - static_cast<std::ptrdiff_t>(length), keys.end()))
                std::abort();
        }
    }
    std::printf("%s: %.3f s\n", name, time.count());
}

int main(int argc, char** argv) {
    const int rounds = argc > 1 ? static_cast<int>(std::strtol(argv[1], nullptr, 10)) : 200;
    measure("comparing alone", rounds, [](const Runs& runs) { byComparing(runs, {}); });
    measure("digits alone", rounds, [](const Runs& runs) { byDigits(runs, {}); });
    measure("chosen by AIRA", rounds, [](const Runs& runs) { aira::call(runs); });
}
