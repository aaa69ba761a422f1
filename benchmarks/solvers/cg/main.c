/// The matrix is diffusion on a square with random conductivities, and b is made from a known solution.
///
/// A fixed number of steps need not converge, so the check uses what holds after any step: the recurrence's residual is
/// the true one, and the error's energy has fallen by exactly the sum of alpha (r . r) over the steps.
#include "cg.h"

#include <stdio.h>
#include <stdlib.h>

static const Program kProgram = {.name = "cg",
                                 .nCounts = "points along a side of the mesh; the matrix has n * n rows",
                                 .stepsCount = "iterations",
                                 .largestN = 20000,
                                 .tiny = {70, 20},
                                 .small = {400, 650},
                                 .medium = {1000, 1200},
                                 .large = {2000, 2700}};

static SparseMatrix diffusionMatrix(Random* random, int n) {
    const int rows = n * n;
    const SparseMatrix a = {rows, allocate(rows + 1, sizeof(int)), allocate(5 * (size_t)rows, sizeof(int)),
                            allocate(5 * (size_t)rows, sizeof(double))};
    float* conductivity = allocate(rows, sizeof(float));
    for (int row = 0; row < rows; row++)
        conductivity[row] = randomBetween(random, 0.5F, 2);

    int entries = 0;
    for (int row = 0; row < rows; row++) {
        const int neighbours[] = {row - n, row - 1, row + 1, row + n};
        const bool inside[] = {row >= n, row % n > 0, row % n < n - 1, row < rows - n};
        const int diagonal = a.rowStart[row] = entries++;
        a.columns[diagonal] = row;
        a.values[diagonal] = 0;
        for (int side = 0; side < 4; side++) {
            const double coupling = (double)conductivity[row] + conductivity[inside[side] ? neighbours[side] : row];
            a.values[diagonal] += coupling;
            if (inside[side]) {
                a.columns[entries] = neighbours[side];
                a.values[entries++] = -coupling;
            }
        }
    }
    a.rowStart[rows] = entries;
    free(conductivity);
    return a;
}

static double rowTimes(const SparseMatrix* a, int row, const double* x) {
    double sum = 0;
    for (int k = a->rowStart[row]; k < a->rowStart[row + 1]; k++)
        sum += a->values[k] * x[a->columns[k]];
    return sum;
}

static double largestError(const LinearSystem* system, const double* solution) {
    double bb = 0;
    double rr = 0;
    double firstEnergy = 0;
    double lastEnergy = 0;
    for (int row = 0; row < system->matrix.rows; row++) {
        const double r = system->b[row] - rowTimes(&system->matrix, row, system->x);
        bb += system->b[row] * system->b[row];
        rr += r * r;
        firstEnergy += solution[row] * system->b[row];
        lastEnergy += (solution[row] - system->x[row]) * r;
    }
    if (!(system->descent > 0))
        return INFINITY;
    const double residualError = fabs(sqrt(rr) - system->residual) / sqrt(bb);
    return worse(residualError, (firstEnergy - lastEnergy - system->descent) / firstEnergy);
}

int main(int argc, char** argv) {
    const Options options = parseOptions(&kProgram, argc, argv);
    const int rows = options.n * options.n;
    Random random = {options.seed};
    LinearSystem system = {.matrix = diffusionMatrix(&random, options.n),
                           .steps = options.steps,
                           .b = allocate(rows, sizeof(double)),
                           .x = allocateZeroed(rows, sizeof(double))};
    double* solution = allocate(rows, sizeof(double));
    for (int row = 0; row < rows; row++)
        solution[row] = randomBetween(&random, 0, 1);
    for (int row = 0; row < rows; row++)
        system.b[row] = rowTimes(&system.matrix, row, solution);

    const double seconds = solve(&system);

    printf("residual: %.6e after %d steps\n", system.residual, system.steps);
    if (options.corrupt)
        system.x[rows / 2] += 1;
    const size_t workingSet =
        system.matrix.rowStart[rows] * (sizeof(int) + sizeof(double)) + rows * (sizeof(int) + 5 * sizeof(double));
    return report(workingSet, seconds, largestError(&system, solution), 1e-9);
}
