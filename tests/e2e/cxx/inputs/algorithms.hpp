#pragma once

template <typename Body>
void forEachIndex(int count, Body body) {
#pragma omp parallel for // OFFLOADS: 3
    for (int i = 0; i < count; ++i)
        body(i);
}

template <typename T>
struct Summer {
    template <int Step>
    static T sum(const T* values, int count) {
        T total{};
#pragma omp parallel for reduction(+ : total) // OFFLOADS: 4
        for (int i = 0; i < count; i += Step) {
            if constexpr (Step == 1)
                total += values[i];
            else
                total += Step * values[i];
        }
        return total;
    }
};

inline void increment(int* values, int count) {
#pragma omp parallel for // OFFLOADS: 2
    for (int i = 0; i < count; ++i)
        ++values[i];
}
