// Parts of the standard library that keep state, allocate or pack bits.
// FLAGS: -std=c++20
#include "../../support/show.h"

#include <algorithm>
#include <atomic>
#include <functional>
#include <map>
#include <omp.h>
#include <random>
#include <string>
#include <vector>

constexpr int kCount = 64;
static long a[kCount];

static void lookups() {
    std::map<int, int> squares;
    for (int i = 0; i < kCount; ++i)
        squares[i] = i * i;
    const std::vector<std::string> words = {"short", "a string too long to be kept inside the object"};
    std::vector<bool> bits(kCount);
    bits[5] = bits[33] = true;
#pragma omp parallel for
    for (int i = 0; i < kCount; ++i)
        a[i] = squares.find(i)->second;
#pragma omp parallel for
    for (int i = 0; i < kCount; ++i)
        a[i] += words[i % 2].size() + words[i % 2][i % 5] + bits[i];
    SHOW(a);
}

static void sortsEachRow() {
    std::vector<std::vector<int>> rows(8, std::vector<int>(40));
#pragma omp parallel for
    for (auto& row : rows) {
        std::generate(row.begin(), row.end(), [n = &row - rows.data()]() mutable { return n = (n * 17 + 3) % 101; });
        std::sort(row.begin(), row.end());
    }
#pragma omp parallel for
    for (int i = 0; i < 4; ++i)
        std::swap(rows[i], rows[7 - i]);
    for (const auto& row : rows)
        SHOW_MANY(row.data(), row.size());
}

static void generators() {
#pragma omp parallel for
    for (int i = 0; i < kCount; ++i)
        a[i] = std::minstd_rand(i + 1)();
#pragma omp parallel
    {
        std::minstd_rand generator(omp_get_thread_num() + 1);
#pragma omp for
        for (int i = 0; i < kCount; ++i)
            a[i] += generator();
    }
    SHOW(a);
}

static void atomicsAndFunctions() {
    std::atomic<long> total = 3;
    const std::function<long(int)> triple = [](int x) { return 3L * x; };
#pragma omp parallel for
    for (int i = 0; i < kCount; ++i)
        total += i;
#pragma omp parallel for
    for (int i = 0; i < kCount; ++i)
        a[i] = triple(i) + total;
    SHOW(a);
}

static void vectorOfEachThread() {
    std::vector<int> kept;
#pragma omp parallel
    {
        std::vector<int> mine, scratch(4);
#pragma omp for
        for (int i = 0; i < kCount; ++i) {
            std::fill(scratch.begin(), scratch.end(), i);
            a[i] = scratch[i % 4];
        }
#pragma omp for
        for (int i = 0; i < kCount; ++i)
            if (i % 3 == 0)
                mine.push_back(i);
#pragma omp critical
        kept.insert(kept.end(), mine.begin(), mine.end());
    }
    std::sort(kept.begin(), kept.end());
    SHOW(a);
    SHOW_MANY(kept.data(), kept.size());
}

int main() {
    lookups();
    sortsEachRow();
    generators();
    atomicsAndFunctions();
    vectorOfEachThread();
    return 0;
}
