// Programs that do little but allocate. Usage: allocation CASE [COUNT]
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static unsigned next_random(unsigned* state) {
    return (*state = *state * 1664525 + 1013904223) >> 8;
}

struct tree {
    struct tree *left, *right;
};

static struct tree* grow(int depth) {
    struct tree* tree = malloc(sizeof *tree);
    *tree = (struct tree){depth > 0 ? grow(depth - 1) : NULL, depth > 0 ? grow(depth - 1) : NULL};
    return tree;
}

static long fell(struct tree* tree) {
    const long nodes = tree->left ? 1 + fell(tree->left) + fell(tree->right) : 1;
    free(tree);
    return nodes;
}

static long trees(int depth, int count) {
    long nodes = 0;
#pragma omp parallel for reduction(+ : nodes)
    for (int i = 0; i < count; i++)
        nodes += fell(grow(depth));
    return nodes;
}

// Replaces random members of a set of allocations, and writes to all of each if asked.
static long churn(int live, size_t largest, long steps, int fill) {
    char** held = calloc(live, sizeof *held);
    unsigned state = 1;
    long sum = 0;
    for (long step = 0; step < steps; step++) {
        char** member = &held[next_random(&state) % live];
        const size_t size = 1 + next_random(&state) % largest;
        sum += *member ? **member : 0;
        free(*member);
        *member = malloc(size);
        **member = 1;
        if (fill)
            memset(*member, 1, size);
    }
    return sum;
}

static long append(int buffers, size_t size) {
    long sum = 0;
    for (int i = 0; i < buffers; i++) {
        char* buffer = NULL;
        for (size_t used = 0; used < size; used += 40)
            memset((buffer = realloc(buffer, used + 40)) + used, i, 40);
        sum += buffer[size / 2];
        free(buffer);
    }
    return sum;
}

// Touches one byte in every 64 KiB, the worst case for huge pages.
static long sparse(volatile char* table, size_t size) {
    for (size_t i = 0; i < size; i += 65536)
        table[i] = 1;
    return table[0];
}

// One kernel over this many rows, three times.
static long rows(int count) {
    int** table = malloc(count * sizeof *table);
    for (int i = 0; i < count; i++)
        table[i] = calloc(8, sizeof(int));
    for (int step = 0; step < 3; step++) {
#pragma omp parallel for
        for (int i = 0; i < count; i++)
            table[i][0] += i & 1;
    }
    const long last = table[count - 1][0];
    for (int i = 0; i < count; i++)
        free(table[i]);
    return last;
}

int main(int argc, char** argv) {
    const char* name = argc > 1 ? argv[1] : "";
    long result = 0;
    if (strcmp(name, "trees") == 0)
        result = trees(19, 16);
    else if (strcmp(name, "hot") == 0)
        result = churn(16, 64, 50000000, 0);
    else if (strcmp(name, "small") == 0)
        result = churn(500000, 500, 5000000, 0);
    else if (strcmp(name, "medium") == 0)
        result = churn(5000, 100000, 100000, 1);
    else if (strcmp(name, "large") == 0)
        result = churn(50, 4000000, 2000, 1);
    else if (strcmp(name, "append") == 0)
        result = append(200, 4000000);
    else if (strcmp(name, "sparse-calloc") == 0)
        result = sparse(calloc(1 << 30, 1), 1 << 30);
    else if (strcmp(name, "sparse-malloc") == 0)
        result = sparse(malloc(1 << 30), 1 << 30);
    else if (strcmp(name, "rows") == 0 && argc > 2 && atoi(argv[2]) > 0)
        result = rows(atoi(argv[2]));
    else if (strcmp(name, "nothing") != 0)
        return fprintf(stderr, "allocation: no case is called '%s'\n", name), 2;
    printf("%ld\n", result);
    return 0;
}
