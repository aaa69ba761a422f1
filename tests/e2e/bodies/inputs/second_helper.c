static int table[4] = {50, 60, 70, 80};

int firstStep(int x);

static int twist(int x) {
    return table[x % 4] - x;
}

int secondStep(int x) {
    return twist(x) * firstStep(x + 1);
}

void secondLoop(int* values, int count) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < count; i++)
        values[i] += twist(i) * firstStep(i);
}
