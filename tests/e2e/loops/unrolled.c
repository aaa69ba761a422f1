// Short loops are written out and their values kept in registers, which must hold however the rows lie.
// TOLERANCE: 1e-5
#include "../../support/filled.h"
#include "../../support/show.h"

#include <math.h>
#include <stdlib.h>

enum { B = 16, WINDOW = 8 };

static void solveInPlace(int blocks, int stride) {
    enum { ROOM = 2 * B * (B + 4) };
    unsigned *a = filled(blocks * ROOM), *triangle = filled(B * B);
#pragma omp parallel for // OFFLOADS
    for (int b = 0; b < blocks; b++) {
        unsigned* block = a + b * ROOM + ROOM / 2;
        for (int i = 1; i < B; i++)
            for (int k = 0; k < i; k++)
                block[i * stride + 1] -= triangle[i * B + k] * block[k * stride] + block[k * stride + 1];
    }
    SHOW_MANY(a, blocks * ROOM);
}

static void slidingWindow(int m, int n) {
    const int stride = n + WINDOW;
    const unsigned char* image = (const unsigned char*)filled((m + WINDOW) * stride);
    const signed char* pattern = (const signed char*)filled(WINDOW * WINDOW);
    int* distances = calloc(m * n + 1, sizeof *distances);
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            int sum = 0;
            for (int y = 0; y < WINDOW; y++)
                for (int x = 0; x < WINDOW; x++)
                    sum += abs(image[(i + y) * stride + j + x] - pattern[y * WINDOW + x]);
            distances[i * n + j] += sum;
        }
    SHOW_MANY(distances, m * n + 1);
}

// A difference that wraps round is not the distance that a GPU's instruction gives.
static void wideDifferences(int count) {
    unsigned *a = filled(count + 1), *sums = filled(count);
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < count; i++)
        sums[i] += abs((int)((a[i] << 7) - (a[i + 1] << 7 | 1)));
    SHOW_MANY(sums, count);
}

static void sinesAndCosines(int count) {
    double total = 0;
#pragma omp parallel for reduction(+ : total) // OFFLOADS
    for (int i = 0; i < count; i++) {
        const float angle = (float)i * 0.37F;
        total += 4 + cosf(angle) * (double)(i % 3) + sinf(angle) * sinf(angle + 1) + sin(i) * (i % 5) + cos(i);
    }
    SHOW_REAL(total);
}

int main(void) {
    static const int strides[] = {B + 4, 2, 1, 0, -1, -2, -B};
    for (int s = 0; s < 7; s++)
        solveInPlace(300, strides[s]);
    slidingWindow(37, 45);
    slidingWindow(301, 259);
    wideDifferences(1000);
    sinesAndCosines(50);
    return 0;
}
