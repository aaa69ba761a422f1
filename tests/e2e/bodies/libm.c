// The maths library, in the precision that C asks for.
// TOLERANCE: 1e-12
// FLAGS: -ffp-contract=off
#include "../../support/show.h"

#include <math.h>

enum { N = 64 };
static double x[N], y[N];

static double sum(const double* values) {
    double total = 0;
    for (int i = 0; i < N; i++)
        total += values[i];
    return total;
}

static void transcendental(void) {
    for (int i = 0; i < N; i++)
        x[i] = (i + 1) / 70.0;
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++)
        y[i] = sin(x[i]) + cos(x[i]) + tan(x[i]) + asin(x[i]) + acos(x[i]) + atan2(x[i], 2) + sinh(x[i]) + tanh(x[i]) +
               exp(x[i]) + expm1(x[i]) + exp2(x[i]) - log(x[i]) - log10(x[i]) - log2(x[i]) + log1p(x[i]) +
               pow(x[i], 1.7) + cbrt(x[i]) + hypot(x[i], 3) + erf(x[i]) + erfc(x[i]) + tgamma(x[i]);
    SHOW_REAL(sum(y));
}

static void exactlyRounded(void) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
        double v = (i - 30) * 0.25, whole;
        int exponent;
        y[i] = floor(v) + 3 * ceil(v) + 5 * round(v) + 7 * trunc(v) + 11 * rint(v) + lround(v) + fmod(v, 1.5) +
               fabs(v) + fmin(v, 1) + fmax(v, NAN) + copysign(2, v) + sqrt(i) + ldexp(v, 3) + fma(v, v, 1) +
               modf(v, &whole) + frexp(v, &exponent);
        y[i] += whole + exponent;
    }
    SHOW(y);
}

static void singlePrecision(void) {
    static float f[N];
    int close = 0;
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++)
        f[i] = expf(i * 0.01f) + sinf(i) + powf(2, i * 0.1f) + logf(i + 1) + sqrtf(i) + fabsf(-1.f);
    for (int i = 0; i < N; i++)
        close += fabs(f[i] - (exp(i * 0.01) + sin(i) + pow(2, i * 0.1) + log(i + 1) + sqrt(i) + 1)) < 1e-4;
    SHOW_INT(close);
}

static void sqrtOfAFloatIsADouble(void) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
        float narrow = i + 0.1f;
        y[i] = sqrt(narrow);
    }
    SHOW(y);
}

static void noFastMath(void) {
    static float f[N];
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
        y[i] = x[i] * x[i] - x[i] / 3 + ((x[i] + 1e16) - 1e16);
        f[i] = (float)x[i] * 1e-38f / 7; // denormal
    }
    SHOW(y);
    SHOW(f);
}

static void specialValues(void) {
    static int kinds[N];
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
        double v = (i % 3 - 1) / (double)(i % 2);
        kinds[i] = !!isnan(v) + 2 * !!isinf(v) + 4 * !!isfinite(v) + 8 * (v != v) + 16 * (v < 0);
    }
    SHOW(kinds);
}

int main(void) {
    transcendental();
    exactlyRounded();
    singlePrecision();
    sqrtOfAFloatIsADouble();
    noFastMath();
    specialValues();
    return 0;
}
