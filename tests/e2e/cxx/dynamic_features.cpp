// Virtual calls, exceptions and objects with lives of their own give the plain compiler's answer, wherever they run.
#include "../../support/show.h"

constexpr int kCount = 30;
static int a[kCount];

struct Shape {
    virtual ~Shape() = default;
    virtual int corners() const { return 0; }
};

struct Square : Shape {
    int corners() const override { return 4; }
};

static void virtualCalls() {
    Shape circle;
    Square square;
    const Shape* shapes[] = {&circle, &square};
#pragma omp parallel for
    for (int i = 0; i < kCount; ++i)
        a[i] = shapes[i % 2]->corners() + (dynamic_cast<const Square*>(shapes[i % 2]) ? 10 : 0);
    SHOW(a);
}

static int refuseOdd(int value) {
    if (value % 2)
        throw value;
    return value;
}

static void exceptions() {
#pragma omp parallel for
    for (int i = 0; i < kCount; ++i) {
        try {
            a[i] += refuseOdd(i);
        } catch (int refused) {
            a[i] -= refused;
        }
    }
    SHOW(a);
}

struct Counted {
    static inline int copies, deaths;
    int value = 8;

    Counted() = default;
    Counted(const Counted& other) : value(other.value + 1) { __sync_fetch_and_add(&copies, 1); }
    ~Counted() { __sync_fetch_and_add(&deaths, 1); }
};

static void privateObjects() {
    Counted copied, fresh;
    fresh.value = 0;
#pragma omp parallel for firstprivate(copied) private(fresh)
    for (int i = 0; i < kCount; ++i)
        a[i] = copied.value * fresh.value + i;
    SHOW(a);
    SHOW_INT(Counted::copies);
    SHOW_INT(Counted::deaths);
}

static int initialisedOnFirstUse() {
    static int value = a[3] + 1;
    return value;
}

static void guardedStatic() {
    int results[kCount];
#pragma omp parallel for
    for (int i = 0; i < kCount; ++i)
        results[i] = initialisedOnFirstUse() + i;
    a[3] = 0;
    SHOW(results);
    SHOW_INT(initialisedOnFirstUse());
}

// Regions can run before main and after it.
static struct Lifetime {
    int values[kCount];

    Lifetime() {
#pragma omp parallel for // OFFLOADS
        for (int i = 0; i < kCount; ++i)
            values[i] = i;
    }
    ~Lifetime() {
#pragma omp parallel for
        for (int i = 0; i < kCount; ++i)
            values[i] *= 3;
        SHOW(values);
    }
} lifetime;

int main() {
    virtualCalls();
    exceptions();
    privateObjects();
    guardedStatic();
    return 0;
}
