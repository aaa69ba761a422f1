// The standard containers, views and smart pointers.
// FLAGS: -std=c++20
// TOLERANCE: 1e-12
#include "../../support/show.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

constexpr int kCount = 60;

static void vectors() {
    std::vector<int> from(kCount), to(kCount);
    std::iota(from.begin(), from.end(), 3);
#pragma omp parallel for // OFFLOADS
    for (std::size_t i = 0; i < from.size(); ++i)
        to[i] = std::max(from[i], 20) + from.back();
    to.resize(5000, 1);
#pragma omp parallel for // OFFLOADS
    for (auto it = to.begin(); it < to.end(); ++it)
        *it *= 2;
#pragma omp parallel for // OFFLOADS
    for (int& value : to)
        value += from.at(value % kCount);
    SHOW_MANY(to.data(), to.size());
}

static void nestedVectors() {
    std::vector<std::vector<long>> rows;
    for (int i = 0; i < kCount; ++i)
        rows.emplace_back(i % 7, i);
    std::vector<long> sums(kCount);
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < kCount; ++i) {
        for (long& value : rows[i])
            value += rows[i].size();
        sums[i] = std::accumulate(rows[i].begin(), rows[i].end(), 0L);
    }
    SHOW_MANY(sums.data(), sums.size());
    SHOW_INT(rows[13][5]);
}

static void scale(std::span<std::array<int, 3>> points, const std::array<int, 3>& by) {
#pragma omp parallel for // OFFLOADS
    for (std::size_t i = 0; i < points.size(); ++i) {
        std::array<int, 3> point{int(i), 1, 2};
        std::swap(point[0], point[i % 3]);
        for (int k = 0; k < 3; ++k)
            points[i][k] = point[k] * by[k];
    }
}

static void arraysAndSpans() {
    std::array<std::array<int, 3>, kCount> points{};
    scale(std::span(points).subspan(5, 40), {2, 3, 5});
    SHOW(points);
}

static void complexAndCmath() {
    std::vector<std::complex<double>> z(kCount);
    double sum = 0;
#pragma omp parallel for reduction(+ : sum) // OFFLOADS
    for (int i = 0; i < kCount; ++i) {
        z[i] = std::complex<double>(i, 1) * std::polar(2.0, 0.1 * i) / std::complex<double>(1, 2);
        sum += std::abs(z[i]) + std::norm(z[i]) + std::exp(-0.1 * i) + std::pow(i, 2) + std::sqrt(float(i));
    }
    SHOW_REAL(sum);
    SHOW_REAL(z[17].imag());
}

static void smartPointers() {
    auto owned = std::make_unique<int[]>(kCount);
    auto shared = std::make_shared<std::vector<int>>(kCount, 4);
    auto single = std::make_unique<std::pair<int, int>>(3, 9);
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < kCount; ++i) {
        const auto& [low, high] = *single;
        owned[i] = (*shared)[i]++ + std::clamp(i, low, high);
    }
    SHOW_MANY(owned.get(), kCount);
    SHOW_MANY(shared->data(), kCount);
}

static void mayStay() {
    std::vector<int> results(kCount), scratch(4, 1);
#pragma omp parallel for firstprivate(scratch)
    for (int i = 0; i < kCount; ++i) {
        std::vector<int> grown(i % 5, i);
        grown.push_back(scratch[i % 4]);
        results[i] = std::accumulate(grown.begin(), grown.end(), 0);
    }
    SHOW_MANY(results.data(), kCount);
}

int main() {
    vectors();
    nestedVectors();
    arraysAndSpans();
    complexAndCmath();
    smartPointers();
    mayStay();
    return 0;
}
