// Pointers that are stored in memory: jagged rows, structures, and pointers that change between launches.
#include "../../support/show.h"

#include <stdlib.h>

static void smooth(double** to, double** from, int rows, int columns) {
#pragma omp parallel for // OFFLOADS
    for (int i = 1; i < rows; i++)
        for (int j = 0; j < columns; j++)
            to[i][j] = from[i][j] + from[i - 1][j] / 2;
}

static void rotate(double** to, double** from, int rows) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < rows; i++)
        to[i] = from[(i + 1) % rows];
}

static double* new_row(int seed, int columns) {
    double* row = malloc(columns * sizeof *row);
    for (int j = 0; j < columns; j++)
        row[j] = (seed + j) % 16;
    return row;
}

static void jagged(int rows, int columns) {
    double** a = malloc(rows * sizeof *a);
    double** b = malloc(rows * sizeof *b);
    double** rotated = malloc(rows * sizeof *rotated);
    for (int i = 0; i < rows; i++) {
        a[i] = new_row(i, columns);
        b[i] = new_row(2 * i, columns);
    }
    for (int step = 0; step < 3; step++) {
        smooth(b, a, rows, columns);
        smooth(a, b, rows, columns);
    }

    double* swapped = a[1];
    a[1] = b[rows - 1];
    b[rows - 1] = swapped;
    smooth(b, a, rows, columns);

    free(a[2]);
    a[2] = new_row(7, columns + 40000); // somewhere that no launch has seen
    smooth(b, a, rows, columns);

    rotate(rotated, a, rows);
    smooth(b, rotated, rows, columns);
    a[2] = new_row(9, columns + 50000);
    rotate(rotated, a, rows);
    smooth(rotated, b, rows, columns);

    double sum = 0;
    for (int i = 0; i < rows; i++) {
        for (int j = 0; j < columns; j++)
            sum += (a[i][j] + 3 * b[i][j]) * (i % 3 + 1);
        free(a[i]);
        free(b[i]);
    }
    SHOW_REAL(sum);
    free(a);
    free(b);
    free(rotated);
}

struct field {
    int length;
    float* values;
};

struct model {
    int count;
    struct field* fields;
    const float* scale;
};

static void structures(void) {
    const float scale = 3;
    struct model* model = malloc(sizeof *model);
    *model = (struct model){300, malloc(300 * sizeof(struct field)), &scale};
    for (int i = 0; i < model->count; i++)
        model->fields[i] = (struct field){i * i % 5000, calloc(i * i % 5000, sizeof(float))};
    for (int step = 0; step < 3; step++) {
#pragma omp parallel for // OFFLOADS
        for (int i = 0; i < model->count; i++)
            for (int j = 0; j < model->fields[i].length; j++)
                model->fields[i].values[j] += *model->scale * j;
        model->fields[step].values = realloc(model->fields[step].values, 900000);
    }
    for (int i = 0; i < model->count; i += 37)
        SHOW_MANY(model->fields[i].values, model->fields[i].length);
}

struct node {
    struct node* next;
    long value;
};

static void lists(void) {
    enum { kLists = 200 };
    struct node* heads[kLists] = {0};
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 10 * kLists; i++) {
            struct node* node = malloc(sizeof *node);
            *node = (struct node){heads[i * 7 % kLists], i};
            heads[i * 7 % kLists] = node;
        }
#pragma omp parallel for // OFFLOADS
        for (int i = 0; i < kLists; i++)
            for (struct node* node = heads[i]; node; node = node->next)
                node->value += i;
    }
    long sum = 0;
    for (int i = 0; i < kLists; i++)
        for (const struct node* node = heads[i]; node; node = node->next)
            sum += node->value;
    SHOW_INT(sum);
}

int main(void) {
    jagged(5, 3);
    jagged(200, 200);
    jagged(250000, 4);
    jagged(150, 17000);
    structures();
    lists();
    return 0;
}
