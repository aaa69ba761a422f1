/// Sampled calls are checked by integrating their payoff, and their puts by the parity between the two.
#include "black_scholes.h"

static const Program kProgram = {.name = "blackscholes",
                                 .nCounts = "options",
                                 .stepsCount = "scenarios",
                                 .largestN = 2000000000,
                                 .tiny = {5000, 3},
                                 .small = {1000000, 15},
                                 .medium = {10000000, 15},
                                 .large = {40000000, 40}};

enum { kSamples = 300, kSlices = 4000 };

static double expectedPayoff(double spot, double discounted, double spread) {
    const double width = 20.0 / kSlices;
    double sum = 0;
    for (int slice = 0; slice < kSlices; slice++) {
        const double z = (slice + 0.5) * width - 10;
        sum += fmax(spot * exp(spread * z - 0.5 * spread * spread) - discounted, 0) * exp(-0.5 * z * z);
    }
    return sum * width / sqrt(2 * acos(-1));
}

static float* filled(Random* random, int count, float low, float high) {
    float* values = allocate(count, sizeof(float));
    for (int i = 0; i < count; i++)
        values[i] = randomBetween(random, low, high);
    return values;
}

int main(int argc, char** argv) {
    const Options options = parseOptions(&kProgram, argc, argv);
    const int n = options.n;
    Random random = {options.seed};
    Book book = {.count = n, .scenarios = options.steps};
    book.spot = filled(&random, n, 50, 150);
    book.strike = filled(&random, n, 50, 150);
    book.years = filled(&random, n, 0.25F, 5);
    book.volatility = filled(&random, n, 0.1F, 0.6F);
    book.call = allocate(n, sizeof(float));
    book.put = allocate(n, sizeof(float));

    const double seconds = solve(&book);

    if (options.corrupt)
        book.put[n - 1] += 1;
    double error = 0;
    for (int sample = 0; sample < kSamples; sample++) {
        const int i = sampleIndex(&random, sample, n);
        const double years = book.years[i];
        const double discounted = book.strike[i] * exp(-rateOf(options.steps - 1) * years);
        const double call = expectedPayoff(book.spot[i], discounted, book.volatility[i] * sqrt(years));
        error = worse(worse(error, book.call[i] - call), book.put[i] - (call - book.spot[i] + discounted));
    }
    return report(6 * sizeof(float) * n, seconds, error, 1e-3);
}
