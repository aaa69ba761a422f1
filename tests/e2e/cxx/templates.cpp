// Regions in templates and inline functions, instantiated in two files.
// SOURCES: inputs/other_instances.cpp inputs/algorithms.hpp
// FLAGS: -std=c++17
#include "../../support/show.h"
#include "inputs/algorithms.hpp"

long fromTheOtherFile();

static void oneKernelForEachType() {
    int integers[30];
    double reals[30];
    forEachIndex(30, [&](int i) { integers[i] = i * i; });
    forEachIndex(30, [&](int i) { reals[i] = i / 4.0; });
    SHOW_INT(Summer<int>::sum<1>(integers, 30));
    SHOW_INT(Summer<int>::sum<3>(integers, 30));
    SHOW_REAL(Summer<double>::sum<1>(reals, 30));
    increment(integers, 30);
    SHOW(integers);
    SHOW_INT(fromTheOtherFile());
}

template <typename T>
static T halves(int count) {
    T sum = 0;
    // PLACES: device cpu
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < count; ++i)
        sum += T(i) / 2;
    return sum;
}

static void onlySomeInstancesOffload() {
    SHOW_REAL(halves<float>(30));
    SHOW_REAL(halves<long double>(30));
}

template <typename T>
struct Grid {
    T cells[12] = {};
    int asked = 0;
    int rows() const { return 12; }
    int columns() const { return 6; }
};

struct CountingGrid : Grid<int> {
    int columns() { return __atomic_add_fetch(&asked, 1, __ATOMIC_RELAXED) > 0 ? 6 : 0; }
};

template <typename AnyGrid>
static void boundsFromMembers(AnyGrid& grid) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < grid.rows(); ++i)
        grid.cells[i] = i;
#pragma omp parallel for // STAYS: columns.*twice
    for (int i = 0; i < grid.columns(); ++i)
        grid.cells[i] += 5;
    SHOW(grid.cells);
    SHOW_INT(grid.asked);
}

int main() {
    CountingGrid grid;
    boundsFromMembers(grid);
    oneKernelForEachType();
    onlySomeInstancesOffload();
    return 0;
}
