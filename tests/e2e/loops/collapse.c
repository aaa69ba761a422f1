// Collapsed nests, rectangular or not.
#include "../../support/show.h"

static int plane[23][31], cube[7][9][11];

static void rectangular(void) {
#pragma omp parallel for collapse(2) // OFFLOADS
    for (int i = 0; i < 23; i++)
        for (int j = 0; j < 31; j++)
            plane[i][j] = 100 * i + j;
#pragma omp parallel for collapse(3) // OFFLOADS
    for (int i = 6; i >= 0; i--) {
        for (unsigned j = 1; j <= 8; j += 2) {
            for (long k = 10; k > 0; k -= 3)
                cube[i][j][k] = i + 10 * j + 100 * k;
        }
    }
    SHOW(plane);
    SHOW(cube);
}

static void onlyTheOuterTwo(void) {
#pragma omp parallel for collapse(2) // OFFLOADS
    for (int i = 0; i < 7; i++)
        for (int j = 0; j < 9; j++)
            for (int k = 1; k < 11; k++)
                cube[i][j][k] += cube[i][j][k - 1];
    SHOW(cube);
}

static void triangular(void) {
    int count = 0;
#pragma omp parallel for collapse(2) reduction(+ : count) // OFFLOADS
    for (int i = 0; i < 23; i++)
        for (int j = i; j < 23; j++) {
            plane[i][j] = -plane[i][j];
            count++;
        }
#pragma omp parallel for collapse(2) // OFFLOADS
    for (int i = 0; i < 15; i++)
        for (int j = 0; j < 2 * i + 1; j++)
            plane[i][j] += 7;
    SHOW(plane);
    SHOW_INT(count);
}

static void countersAfterwards(void) {
    int i, j;
#pragma omp parallel for collapse(2) lastprivate(i, j) // OFFLOADS
    for (i = 0; i < 23; i += 4)
        for (j = 30; j > 3; j -= 5)
            plane[i][j] = 1;
    SHOW(plane);
    SHOW_INT(i);
    SHOW_INT(j);
}

static void withInnerCount(int count) {
#pragma omp parallel for collapse(2)
    for (int i = 0; i < 23; i++)
        for (int j = 0; j < count; j++)
            plane[i][j] = 0;
    SHOW(plane);
}

static void emptyInnerLoop(void) {
    withInnerCount(0);
    withInnerCount(-4);
}

int main(void) {
    rectangular();
    onlyTheOuterTwo();
    triangular();
    countersAfterwards();
    emptyInnerLoop();
    return 0;
}
