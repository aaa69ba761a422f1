void smooth(double* to, const double* from, int count) {
    const double weights[3] = {0.25, 0.5, 0.25};
    double sum;
#pragma omp for // OFFLOADS: 4
    for (int i = 1; i < count - 1; i++) {
        sum = 0;
        for (int k = 0; k < 3; k++)
            sum += weights[k] * from[i + k - 1];
        to[i] = sum;
    }
}

double dot(const double* a, const double* b, int count) {
    static double sum;
#pragma omp barrier
#pragma omp single
    sum = 0;
#pragma omp for reduction(+ : sum) // OFFLOADS: 2
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}
