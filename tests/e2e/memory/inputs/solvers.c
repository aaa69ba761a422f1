// Iterative solvers that look at a residual after every step. Prints the working set, then the result.
// Usage: solvers CASE SIZE STEPS
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double relax(double* next, const double* u, int n) {
    double residual = 0;
#pragma omp parallel for reduction(+ : residual)
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++) {
            next[i * n + j] = (u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] + u[i * n + j + 1]) / 4;
            residual += (next[i * n + j] - u[i * n + j]) * (next[i * n + j] - u[i * n + j]);
        }
    return residual;
}

static double stencil(double* u, double* next, int n, int steps) {
    printf("%zu\n", 2 * sizeof(double) * n * n);
    for (int i = 0; i < n * n; i++)
        u[i] = next[i] = i < n;
    for (int step = 0; step < steps && relax(next, u, n) >= 0; step++) {
        double* old = u;
        u = next;
        next = old;
    }
    double sum = 0;
    for (int i = 0; i < n * n; i++)
        sum += u[i];
    return sum;
}

// A row is as large as the table of rows, so they share pages.
static double jagged(int n, int steps) {
    printf("%zu\n", 2 * sizeof(double) * n * (n + 1));
    double** u = malloc(n * sizeof *u);
    double** next = malloc(n * sizeof *next);
    for (int i = 0; i < n; i++) {
        u[i] = calloc(n, sizeof(double));
        next[i] = calloc(n, sizeof(double));
        u[i][0] = next[i][0] = 1;
    }
    for (double residual = 0; steps > 0 && residual >= 0; steps--) {
        residual = 0;
#pragma omp parallel for reduction(+ : residual)
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++) {
                next[i][j] = (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]) / 4;
                residual += next[i][j] * next[i][j];
            }
        double** old = u;
        u = next;
        next = old;
    }
    return u[n / 2][1];
}

struct matrix {
    int rows;
    int* starts;
    int* columns;
    double* values;
};

static double dot(const double* x, const double* y, int n) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

static void combine(double* to, const double* x, double scale, const double* y, int n) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        to[i] = x[i] + scale * y[i];
}

static void multiply(double* y, const struct matrix* a, const double* x) {
#pragma omp parallel for
    for (int i = 0; i < a->rows; i++) {
        double sum = 0;
        for (int k = a->starts[i]; k < a->starts[i + 1]; k++)
            sum += a->values[k] * x[a->columns[k]];
        y[i] = sum;
    }
}

static double conjugate_gradient(int n, int steps) {
    printf("%zu\n", n * (4 * sizeof(int) + 7 * sizeof(double)));
    struct matrix a = {n, malloc((n + 1) * sizeof(int)), malloc(3 * sizeof(int) * n), malloc(3 * sizeof(double) * n)};
    double *x = calloc(n, sizeof *x), *r = malloc(n * sizeof *r), *p = malloc(n * sizeof *p),
           *q = malloc(n * sizeof *q);
    a.starts[0] = 0;
    for (int i = 0, k = 0; i < n; a.starts[++i] = k) {
        r[i] = p[i] = 1 + i % 3;
        for (int j = i - 1; j <= i + 1; j++)
            if (j >= 0 && j < n) {
                a.columns[k] = j;
                a.values[k++] = j == i ? 2.001 : -1;
            }
    }
    double residual = dot(r, r, n);
    for (int step = 0; step < steps && residual > 0; step++) {
        multiply(q, &a, p);
        const double alpha = residual / dot(p, q, n), previous = residual;
        combine(x, x, alpha, p, n);
        combine(r, r, -alpha, q, n);
        residual = dot(r, r, n);
        combine(p, r, residual / previous, p, n);
    }
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[i];
    return sum;
}

// The host looks at one cell at each step, and reads and frees nothing else.
static double glances(int n, int steps) {
    printf("%zu\n", sizeof(double) * n);
    double* x = calloc(n, sizeof *x);
    double sum = 0;
    for (int step = 0; step < steps; step++) {
        combine(x, x, 1, x, n);
        sum += x[n / 2];
    }
    free(realloc(x, 2 * sizeof *x * n));
    return sum;
}

enum { kStaticSize = 400 };
static double static_u[kStaticSize * kStaticSize], static_next[kStaticSize * kStaticSize];

int main(int argc, char** argv) {
    if (argc != 4)
        return 2;
    const int n = atoi(argv[2]), steps = atoi(argv[3]);
    double result = 0;
    if (strcmp(argv[1], "stencil") == 0)
        result = stencil(malloc(sizeof(double) * n * n), malloc(sizeof(double) * n * n), n, steps);
    else if (strcmp(argv[1], "static") == 0)
        result = stencil(static_u, static_next, n, steps);
    else if (strcmp(argv[1], "jagged") == 0)
        result = jagged(n, steps);
    else if (strcmp(argv[1], "cg") == 0)
        result = conjugate_gradient(n, steps);
    else if (strcmp(argv[1], "glances") == 0)
        result = glances(n, steps);
    printf("%.5e\n", result);
    return 0;
}
