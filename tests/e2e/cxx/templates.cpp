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

int main() {
    oneKernelForEachType();
    onlySomeInstancesOffload();
    return 0;
}
