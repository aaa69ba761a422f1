#include "black_scholes.h"

static float normal(float x) {
    return 0.5F * erfcf(-0.70710678F * x);
}

static void price(const Book* book, float rate) {
#pragma omp parallel for
    for (int i = 0; i < book->count; i++) {
        const float spread = book->volatility[i] * sqrtf(book->years[i]);
        const float discounted = book->strike[i] * expf(-rate * book->years[i]);
        const float upper = logf(book->spot[i] / discounted) / spread + 0.5F * spread;
        const float lower = upper - spread;
        book->call[i] = book->spot[i] * normal(upper) - discounted * normal(lower);
        book->put[i] = discounted * normal(-lower) - book->spot[i] * normal(-upper);
    }
}

double solve(Book* book) {
    const double start = wallSeconds();
    for (int scenario = 0; scenario < book->scenarios; scenario++)
        price(book, rateOf(scenario));
    return wallSeconds() - start;
}
