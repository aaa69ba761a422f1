// A loop in a template can be split although its bound depends on the template's arguments.
// ENV: AIRA_DEVICE=cpu+emu
// FLAGS: -Wall -Wextra -Werror
// ONLY: emu
#include "../../support/show.h"

#include <vector>

template <class Values, int Width>
struct Series {
    Values values = Values(101 * Width);
    long length = 101;

    void fill() {
        const int count = values.size();
#pragma omp parallel for // PLACES: cpu+device cpu+device
        for (int i = 0; i < count; i++)
            values[i] += i;
#pragma omp parallel for // PLACES: cpu+device cpu+device
        for (std::size_t i = 1; i < values.size() / Width; i += 3)
            values[i] += 2;
#pragma omp parallel for // PLACES: cpu+device cpu+device
        for (long i = 0; i < length; i++)
            values[i] *= 3;
    }
};

int main() {
    Series<std::vector<int>, 2> whole;
    whole.fill();
    SHOW_MANY(whole.values.data(), whole.values.size());
    Series<std::vector<double>, 3> real;
    real.fill();
    SHOW_MANY(real.values.data(), real.values.size());
}
