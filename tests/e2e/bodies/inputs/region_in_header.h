#pragma once

static inline void negate(int* values, int count) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < count; i++)
        values[i] = __LINE__ - values[i];
}

static inline const char* headerName(void) {
    return __FILE__;
}
