// What an iteration allocates for itself may have any size, and may grow.
#include "../../support/show.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <vector>

namespace {

constexpr int kRows = 300;
long out[kRows];

void copiesOfRows(const std::vector<std::vector<int>>& rows) {
#pragma omp parallel for // PLACES: device cpu
    for (int i = 0; i < kRows; i++) {
        std::vector<int> copy(rows[i]);
        std::reverse(copy.begin(), copy.end());
        out[i] = std::inner_product(copy.begin(), copy.end(), rows[i].begin(), 0L);
    }
    SHOW(out);
}

void growing(int most) {
#pragma omp parallel for // PLACES: device cpu
    for (int i = 0; i < kRows; i++) {
        std::vector<int> odd, even;
        for (int j = 0; j < i * most / kRows; j++)
            if (j * i % 3 != 0)
                odd.push_back(j);
            else
                even.push_back(j);
        out[i] += std::accumulate(odd.begin(), odd.end(), 0L) * 7 + std::accumulate(even.begin(), even.end(), 1L);
    }
    SHOW(out);
}

void afreshInEachStep() {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < kRows; i++)
        for (int step = 0; step < 40; step++) {
            int* first = static_cast<int*>(std::calloc(200 + step, sizeof(int)));
            int* second = new int[300]();
            first[(i + step) % 200] = i;
            second[out[i] % 300] = step;
            out[i] += first[i % 200] + second[(out[i] + step % 2) % 300];
            std::free(first);
            delete[] second;
        }
    SHOW(out);
}

void keptSometimes() {
    static long* kept[kRows];
#pragma omp parallel for // STAYS
    for (int i = 0; i < kRows; i++)
        for (int step = 0; step < 3; step++) {
            long* cell = new long(out[i] + step);
            if (*cell % 3 == 0)
                kept[i] = cell;
            else
                delete cell;
        }
    for (int i = 0; i < kRows; i++)
        out[i] = *kept[i];
    SHOW(out);
}

void libc(const char* word) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < kRows; i++) {
        unsigned seed = i * 2654435761U;
        char copy[16];
        std::strcpy(copy, word);
        const char* found = std::strchr(copy, i % 27 == 0 ? 0 : 'a' + i % 26);
        out[i] = rand_r(&seed);
        out[i] += rand_r(&seed) + std::div(-i, 7).rem + std::ldiv(i, -9).quot + (found != nullptr ? found - copy : 99);
    }
    SHOW(out);
}

} // namespace

int main() {
    std::vector<std::vector<int>> rows(kRows);
    for (int i = 0; i < kRows; i++)
        for (int j = 0; j < i % 50; j++)
            rows[i].push_back(i + j);
    copiesOfRows(rows);
    rows.back().resize(5000, 3);
    copiesOfRows(rows);
    growing(200);
    growing(9000);
    afreshInEachStep();
    keptSometimes();
    libc("quickbrown");
}
