// Only a loop that launches kernels, and that will surely reach its bound, reports its progress.
// RUN: rm -rf %t && aira-partition %s -o %t -- -O2 && sed '/^ *\/\//d' %t/time_loops.c | FileCheck %s

static void step(int n, double* a) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        a[i] *= 2;
}

void run(int n, double* a, int steps, double error) {
    // CHECK: for (int t = 0; AIRA_TRIP({{.*}}, (t), (steps), 2, 0, (t < steps)); t += 2)
    for (int t = 0; t < steps; t += 2)
        step(n, a);
    // CHECK: for (int u = 0; u < steps; u++)
    for (int u = 0; u < steps; u++)
        a[u] = 0;
    // CHECK: for (int v = 0; v < steps; v++)
    for (int v = 0; v < steps; v++) {
        step(n, a);
        if (a[0] > 1)
            break;
    }
    // CHECK: while (error > 1e-9)
    while (error > 1e-9) {
        step(n, a);
        error = a[0];
    }
}
