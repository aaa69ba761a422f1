/// b is made from a random fixed point, and all rows of the matrix have the same sum. Starting 1 above the fixed point,
/// every element therefore ends exactly sum^steps above it.
#include "spmv.h"

static const Program kProgram = {.name = "spmv",
                                 .nCounts = "rows",
                                 .stepsCount = "products",
                                 .largestN = 20000000,
                                 .tiny = {3000, 9},
                                 .small = {50000, 850},
                                 .medium = {300000, 1500},
                                 .large = {1000000, 5000}};

enum { kShortRow = 24, kLongRow = 100, kLongRowOdds = 16, kBand = 4096, kFarOdds = 16 };

static int* randomRowStarts(Random* random, int rows) {
    int* rowStart = allocate(rows + 1, sizeof(int));
    rowStart[0] = 0;
    for (int row = 0; row < rows; row++) {
        const int longest = randomBelow(random, kLongRowOdds) == 0 ? kLongRow : kShortRow;
        rowStart[row + 1] = rowStart[row] + 1 + randomBelow(random, longest);
    }
    return rowStart;
}

/// Most entries lie near the diagonal, as in a matrix from a mesh, and a few anywhere.
static void fillRow(const Iteration* iteration, Random* random, int row, double rowSum, const float* fixedPoint) {
    const int band = iteration->rows < kBand ? iteration->rows : kBand;
    const int bandStart = (int)((long long)row * (iteration->rows - band) / iteration->rows);
    double sum = 0;
    for (int k = iteration->rowStart[row]; k < iteration->rowStart[row + 1]; k++) {
        const bool far = k % kFarOdds == 0;
        iteration->columns[k] = far ? randomBelow(random, iteration->rows) : bandStart + randomBelow(random, band);
        iteration->values[k] = randomBetween(random, 0.1F, 1);
        sum += iteration->values[k];
    }
    const double scale = rowSum / sum;
    double product = 0;
    for (int k = iteration->rowStart[row]; k < iteration->rowStart[row + 1]; k++) {
        iteration->values[k] = (float)(iteration->values[k] * scale);
        product += (double)iteration->values[k] * fixedPoint[iteration->columns[k]];
    }
    iteration->b[row] = (float)(fixedPoint[row] - product);
}

int main(int argc, char** argv) {
    const Options options = parseOptions(&kProgram, argc, argv);
    const int rows = options.n;
    const double rowSum = 1 - 0.5 / options.steps;
    Random random = {options.seed};
    Iteration iteration = {.rows = rows,
                           .rowStart = randomRowStarts(&random, rows),
                           .b = allocate(rows, sizeof(float)),
                           .x = allocate(rows, sizeof(float)),
                           .steps = options.steps};
    const size_t entries = iteration.rowStart[rows];
    iteration.columns = allocate(entries, sizeof(int));
    iteration.values = allocate(entries, sizeof(float));
    float* fixedPoint = allocate(rows, sizeof(float));
    for (int row = 0; row < rows; row++) {
        fixedPoint[row] = randomBetween(&random, -1, 1);
        iteration.x[row] = fixedPoint[row] + 1;
    }
    for (int row = 0; row < rows; row++)
        fillRow(&iteration, &random, row, rowSum, fixedPoint);

    const double seconds = solve(&iteration);

    if (options.corrupt)
        iteration.x[rows / 2] += 0.01F;
    const double offset = pow(rowSum, options.steps);
    double error = 0;
    for (int row = 0; row < rows; row++)
        error = worse(error, iteration.x[row] - (fixedPoint[row] + offset));
    return report((2 * entries + 4 * (size_t)rows) * sizeof(float), seconds, error, 1e-5 + 2e-7 * options.steps);
}
