#include "algorithms.hpp"

long fromTheOtherFile() {
    int values[20];
    forEachIndex(20, [&](int i) { values[i] = 7 - i; });
    increment(values, 20);
    return Summer<int>::sum<1>(values, 20);
}
