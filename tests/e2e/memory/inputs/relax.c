void relax(int n, double* to, const double* from) {
#pragma omp parallel for // OFFLOADS: 80
    for (int i = 1; i < n - 1; i++)
        to[i] = from[i - 1] + from[i + 1] > 9 ? i % 5 : from[i] + 1;
}
