// C that has been renamed to C++ casts to pointers to arrays of variable length, which only GCC accepts.
#include "../../support/show.h"

#include <vector>

static void smooth(void* to, const void* from, int planes, int rows, int columns) {
    double(*out)[rows][columns + 2] = (double(*)[rows][columns + 2]) to;
    const double(*const in)[rows][columns + 2] = static_cast<const double(*)[rows][columns + 2]>(from);
    const int width = columns;
    columns = 0;         // The types keep the lengths that they were declared with.
#pragma omp parallel for // OFFLOADS
    for (int k = 0; k < planes; k++)
        for (int i = 0; i < rows; i++)
            for (int j = 1; j <= width; j++)
                out[k][i][j] = in[k][i][j - 1] + in[k][i][j + 1] + columns;
}

static void number(int* cells, int n) {
#pragma omp parallel
    {
        // clang-format off
        int(*longName)[n]=(int(*)[n])cells;
        // clang-format on
#pragma omp for // OFFLOADS
        for (int i = 0; i < n; i++)
            longName[i][n - 1 - i] = i + __LINE__;
    }
}

int main() {
    std::vector<double> from(3 * 5 * 9);
    std::vector<double> to(from.size());
    for (size_t i = 0; i < from.size(); i++)
        from[i] = static_cast<double>(i * i % 31);
    smooth(to.data(), from.data(), 3, 5, 7);
    SHOW_MANY(to.data(), to.size());
    int cells[36] = {};
    number(cells, 6);
    SHOW(cells);
    puts(R"("
        int (*text)[n] = (int (*)[n])stays;
    )");
}
