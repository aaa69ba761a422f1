// Prints two weighted sums of each array after each transform, gaps included. Inputs to real transforms are random, and
// so not symmetric.
#include <fftw3.h>
#include <stdio.h>

#ifdef SINGLE
#define X(name) fftwf_##name
typedef float Real;
#else
#define X(name) fftw_##name
typedef double Real;
#endif

enum { SIZE = 40000 };
static Real *a, *b;
#define A ((X(complex)*)a)
#define B ((X(complex)*)b)

static void fill(void) {
    for (unsigned i = 0; i < SIZE; i++) {
        a[i] = (Real)((i * 2654435761U) >> 24) / 256;
        b[i] = 1;
    }
}

static void show(const char* name, const Real* values, int count, int row, int used) {
    double sum = 1e4, squares = 0;
    for (int i = 0; i < count; i++) {
        if (i % row >= used)
            continue;
        sum += values[i] * (1 + i % 7) / 100;
        squares += (double)values[i] * values[i] * (1 + i % 5);
    }
    printf("%s: %.10e %.10e\n", name, sum, squares);
}

static void run(const char* name, X(plan) plan) {
    fill();
    X(execute)(plan);
    show(name, b, SIZE, 1, 1);
    X(destroy_plan)(plan);
}

static void runInPlace(const char* name, X(plan) plan, int row, int used) {
    fill();
    X(execute)(plan);
    show(name, a, SIZE, row, used);
    X(destroy_plan)(plan);
}

int main(void) {
    const int n[] = {6, 10, 15}, padded[] = {6, 12, 16};
    const unsigned flags = FFTW_ESTIMATE;
    a = X(alloc_real)(SIZE);
    b = X(alloc_real)(SIZE);
    run("1d", X(plan_dft_1d)(97, A, B, FFTW_FORWARD, flags));
    run("2d", X(plan_dft_2d)(12, 35, A, B, FFTW_BACKWARD, flags));
    run("3d", X(plan_dft_3d)(4, 9, 10, A, B, FFTW_FORWARD, flags));
    run("r2c 1d", X(plan_dft_r2c_1d)(100, a, B, flags));
    run("r2c 2d", X(plan_dft_r2c_2d)(8, 9, a, B, flags));
    run("r2c 3d", X(plan_dft_r2c)(3, n, a, B, flags));
    run("c2r 1d", X(plan_dft_c2r_1d)(64, A, b, flags));
    run("c2r 2d", X(plan_dft_c2r_2d)(6, 14, A, b, flags));
    run("c2r 3d", X(plan_dft_c2r)(3, n, A, b, flags));
    run("batch", X(plan_many_dft)(2, n + 1, 5, A, padded + 1, 1, 200, B, NULL, 1, 160, FFTW_FORWARD, flags));
    run("columns", X(plan_many_dft)(1, n + 2, 7, A, NULL, 7, 1, B, NULL, 7, 1, FFTW_BACKWARD, flags));
    run("r2c batch", X(plan_many_dft_r2c)(1, n + 1, 9, a, NULL, 1, 10, B, NULL, 1, 10, flags));
    run("c2r batch", X(plan_many_dft_c2r)(2, n, 3, A, NULL, 1, 36, b, NULL, 1, 60, flags));
    runInPlace("in place", X(plan_dft)(3, n, A, A, FFTW_FORWARD, flags), 1, 1);
    runInPlace("r2c in place", X(plan_dft_r2c_2d)(10, 12, a, A, flags), 1, 1);
    runInPlace("c2r in place", X(plan_dft_c2r_2d)(10, 12, A, a, flags), 14, 12);

    X(plan) plan = X(plan_dft_r2c_1d)(256, a, B, flags);
    fill();
    X(execute_dft_r2c)(plan, a + 1024, B + 2048);
    show("new arrays", b, SIZE, 1, 1);
    show("their input", a, SIZE, 1, 1);
    run("gaps", X(plan_many_dft)(1, n, 2, A, NULL, 1, 6, B, NULL, 3, 100, FFTW_FORWARD, flags));
    return 0;
}
