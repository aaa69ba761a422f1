// `atomic` in all its forms.
#include "../../support/show.h"

enum { N = 600 };

static void updates(void) {
    int counts[8] = {0}, down = 0, reversed = 5;
    unsigned all = ~0u, any = 0, parity = 0, product = 1;
    long wide = 1L << 40;
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
#pragma omp atomic
        counts[i * i % 8]++;
#pragma omp atomic update
        --down;
#pragma omp atomic
        wide -= i;
#pragma omp atomic
        reversed = i + reversed;
#pragma omp atomic
        all &= ~(1u << i % 9);
#pragma omp atomic
        any |= 1u << i % 13;
#pragma omp atomic seq_cst
        parity ^= i * 31;
#pragma omp atomic
        product *= 2 * i + 1;
    }
    printf("%d %ld %d %x %x %x %x\n", down, wide, reversed, all, any, parity, product);
    SHOW(counts);
}

static void otherTypes(void) {
    static double reals[4];
    static float singles[4];
    static short shorts[3];
    static unsigned char bytes[5];
    unsigned long shifted = 1;
    double halved = 1024;
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
#pragma omp atomic
        reals[i % 4] += 0.25 * i;
#pragma omp atomic
        singles[i % 4] -= 0.5f;
#pragma omp atomic
        shorts[i % 3] += 7;
#pragma omp atomic
        bytes[i % 5]++;
        if (i % 100 == 0) {
#pragma omp atomic
            shifted <<= 2;
#pragma omp atomic
            halved /= 2;
        }
    }
    SHOW(reals);
    SHOW(singles);
    SHOW(shorts);
    SHOW(bytes);
    SHOW_INT(shifted);
    SHOW_REAL(halved);
}

static void readAndWrite(void) {
    static int copies[N];
    int source = 77, flag = 0;
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
#pragma omp atomic read
        copies[i] = source;
        if (i == 123) {
#pragma omp atomic write
            flag = i;
        }
    }
    SHOW(copies);
    SHOW_INT(flag);
}

// Whatever the order, each ticket is handed out once.
static void captures(void) {
    static int taken[N], takenAfter[N + 1];
    int next = 0, after = 0, baton = -1;
    long passed = 0;
#pragma omp parallel for reduction(+ : passed) // OFFLOADS
    for (int i = 0; i < N; i++) {
        int ticket;
#pragma omp atomic capture
        ticket = next++;
        taken[ticket]++;
#pragma omp atomic capture
        {
            after += 1;
            ticket = after;
        }
        takenAfter[ticket]++;
#pragma omp atomic capture
        {
            ticket = baton;
            baton = i;
        }
        passed += ticket;
    }
    SHOW(taken);
    SHOW(takenAfter);
    SHOW_INT(next);
    SHOW_INT(passed + baton);
}

static void compares(void) {
    int largest = -1;
    double smallest = 1e9;
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
        int value = i * 7919 % 1009;
        double real = value + 0.5;
#pragma omp atomic compare
        if (largest < value) {
            largest = value;
        }
#pragma omp atomic compare
        smallest = real < smallest ? real : smallest;
    }
    SHOW_INT(largest);
    SHOW_REAL(smallest);
}

static void count(int* counter) {
#pragma omp atomic
    *counter += 2;
}

static void inACallee(void) {
    int counter = 1, builtin = 0;
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
        count(&counter);
        __sync_fetch_and_add(&builtin, i);
    }
    SHOW_INT(counter);
    SHOW_INT(builtin);
}

int main(void) {
    updates();
    otherTypes();
    readAndWrite();
    captures();
    compares();
    inACallee();
    return 0;
}
