int firstBias;
static int table[4] = {1, 2, 3, 4};

static int twist(int x) {
    return 3 * x + table[x % 4];
}

int firstStep(int x) {
    return twist(x) + firstBias;
}

int replaceable(int x) {
    return 1000 + x;
}

void firstLoop(int* values, int count) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < count; i++)
        values[i] += twist(i);
    table[1]++;
}
