// Vectors that belong to a thread or to an iteration, and one loop template run with several lambdas.
#include <omp.h>

#include <cstdio>
#include <numeric>
#include <vector>

template <class Body>
void forEach(int count, Body body) {
#pragma omp parallel for // OFFLOADS: 3
    for (int i = 0; i < count; i++)
        body(i);
}

int main() {
    const int n = 500;
    std::vector<double> x(n, 1.5), y(n);
    forEach(n, [&](int i) { y[i] = x[i] * i; });
    forEach(n, [&](int i) { x[i] = y[i] + 1; });
    forEach(n, [cells = y.data()](int i) { cells[i] += n; });
    std::printf("%g %g\n", x[7], y[7]);

#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < n; i++) {
        std::vector<double> window(8);
        for (int j = 0; j < 8; j++)
            window[j] = x[i * j % n];
        y[i] = std::accumulate(window.begin(), window.end(), x.at(i));
    }
    std::printf("%g\n", y[9]);

    std::vector<int> counts(10);
#pragma omp parallel
    {
        std::vector<int> mine(10);
#pragma omp for // OFFLOADS
        for (int i = 0; i < n; i++)
            mine[i * i % 10]++;
#pragma omp critical
        for (size_t k = 0; k < mine.size(); k++)
            counts[k] += mine[k];
    }
    std::printf("%d %d\n", counts[1], counts[5]);

    std::vector<std::vector<double>> scratch(omp_get_max_threads(), std::vector<double>(16));
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < n; i++) {
        auto& mine = scratch[omp_get_thread_num()];
        for (int j = 0; j < 16; j++)
            mine[j] = x[(i + j) % n];
        y[i] = mine[i % 16] + mine[0];
    }
    std::printf("%g %g\n", y[9], scratch[1][3]);
    return 0;
}
