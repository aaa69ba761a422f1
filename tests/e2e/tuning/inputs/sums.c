// Inner `simd` sums whose addresses come from memory. The values are whole numbers, so their order does not matter.
#include <stdio.h>
#include <stdlib.h>

enum { kRows = 64, kLongest = 300 };

struct Table {
    float** rows;
    int** counts;
    int lengths[kRows];
    int skipped;
};

static void sumRows(const struct Table* table, struct Table* const* ofRow, const float* x, float* sums) {
#pragma omp parallel for
    for (int j = 0; j < kRows; j++) {
        float sum = 0;
        int count = 0, k;
        // An empty row has no table, so nothing of it may be loaded.
#pragma omp simd reduction(+ : sum)
        for (k = 0; k < table->lengths[j]; k++)
            sum += ofRow[j]->rows[j][k + table->skipped] * x[k];
        if (j % 3 != 0)
#pragma omp simd reduction(+ : count)
            for (int i = table->lengths[j] - 1; i >= 0; i--) {
                int row = (i + j) % kRows;
                row = table->lengths[row] > 0 ? row : j;
                count += table->counts[row][0];
            }
        else
#pragma omp simd reduction(+ : count)
            for (int i = 0; i < table->lengths[j]; i++) {
                const int other = i % kRows;
                count += ofRow[j]->counts[j][i] + table->lengths[other];
            }
        sums[j] += sum + (float)count;
    }
}

int main(void) {
    static struct Table table, *ofRow[kRows];
    static float x[kLongest], sums[kRows];
    table.rows = calloc(kRows, sizeof *table.rows);
    table.counts = calloc(kRows, sizeof *table.counts);
    table.skipped = 1;
    for (int j = 0; j < kRows; j++) {
        if (j % 5 == 0)
            continue;
        ofRow[j] = &table;
        table.lengths[j] = j * 37 % kLongest;
        table.rows[j] = malloc((kLongest + 1) * sizeof(float));
        table.counts[j] = malloc((kLongest + 1) * sizeof(int));
        for (int k = 0; k <= kLongest; k++) {
            table.counts[j][k] = (j + k) % 7;
            table.rows[j][k] = x[k % kLongest] = (float)(k % 3);
        }
    }
    for (int launch = 0; launch < 300; launch++)
        sumRows(&table, ofRow, x, sums);
    for (int j = 0; j < kRows; j++)
        printf("%.0f\n", sums[j]);
    return 0;
}
