// Where one operand changes what another uses, the order is the host compiler's, which Clang's is not.
// SOURCES: inputs/draw.cpp
#include "../../support/show.h"

#include <vector>

int drawElsewhere(int* state);
int weighElsewhere(int* cells, int index);

namespace {

constexpr int N = 20;
int a[N];

int next(int* state) {
    return *state = *state * 5 % 101 + 3;
}

int pair(int first, int second) {
    return 1000 * first + second;
}

struct Value {
    int number;
    friend Value operator-(Value left, Value right) { return {left.number - right.number}; }
};

struct Generator {
    int state;
    int operator()() { return state += 3; }
    int gap() { return difference((*this)(), (*this)()); }
    static int difference(int first, int second) { return first - second; }
};

struct Handle {
    int* state;
};

int next(Handle handle) {
    return next(handle.state);
}

template <class Draw>
int twoOf(Draw& draw) {
    return pair(draw(), draw());
}

void operators() {
#pragma omp parallel for // STAYS: order in which.*'state'
    for (int i = 0; i < N; i++) {
        int state = i;
        a[i] = state + next(&state);
    }
    SHOW(a);
#pragma omp parallel for // STAYS: order in which
    for (int i = 0; i < N; i++) {
        int state = i;
        a[i] = -next(&state) + 2 * next(&state);
    }
    SHOW(a);
#pragma omp parallel for // STAYS: order in which.*'draw'
    for (int i = 0; i < N; i++) {
        Generator draw{i};
        a[i] = (Value{draw()} - Value{draw()}).number;
    }
    SHOW(a);
}

void hiddenState() {
    // All of this one folds to a constant.
#pragma omp parallel for // STAYS: order in which.*'state'
    for (int i = 0; i < N; i++)
        a[i] = Generator{i}.gap();
    SHOW(a);
#pragma omp parallel for // STAYS: order in which.*'state'
    for (int i = 0; i < N; i++) {
        int state = i;
        const auto draw = [&] { return next(&state); };
        a[i] = twoOf(draw);
    }
    SHOW(a);
#pragma omp parallel for // STAYS: order in which
    for (int i = 0; i < N; i++) {
        int state = i;
        const Handle handle{&state};
        a[i] = pair(next(handle), next(handle));
    }
    SHOW(a);
    std::vector<Generator> generators(N);
#pragma omp parallel for // STAYS: order in which.*'generators'
    for (int i = 0; i < N; i++) {
        Generator& mine = generators[i];
        a[i] = pair(mine(), generators[i]());
    }
    SHOW(a);
#pragma omp parallel for // STAYS: order in which
    for (int i = 0; i < N; i++)
        a[i] = pair(drawElsewhere(&a[i]), drawElsewhere(&a[i]));
    SHOW(a);
    int* const states = a;
#pragma omp parallel for // STAYS: order in which
    for (int i = 0; i < N; i++)
        a[i] = pair(drawElsewhere(states + i), states[i]) % 1009;
    SHOW(a);
#pragma omp parallel for // STAYS: order in which.*'draw'
    for (int i = 0; i < N; i++) {
        Generator draw{i};
        a[i] = -draw.state + drawElsewhere(&draw.state);
    }
    SHOW(a);
}

void noConflict() {
    std::vector<int> cells(N + 1, 2);
    int* const raw = cells.data();
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
        int first = i;
        int second = 2 * i;
        a[i] = pair(next(&first), next(&second)) + pair(cells[i], cells[i + 1]);
        a[i] += raw[i] - weighElsewhere(raw, i);
    }
    SHOW(a);
    // Both compilers take these from left to right.
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
        int state = i;
        a[i] = next(&state) << 8 | next(&state);
        a[i] += static_cast<int>(-2.0 * next(&state) * (0.5 + next(&state)));
        const int both[] = {next(&state), next(&state)};
        a[i] += both[0] - both[1];
    }
    SHOW(a);
}

} // namespace

int main() {
    operators();
    hiddenState();
    noConflict();
}
