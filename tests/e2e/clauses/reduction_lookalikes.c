// Loops that resemble a reduction or a private temporary, where a careless match would change the answer.
#include "../../support/show.h"

#include <math.h>
#include <omp.h>

enum { N = 90 };
static int a[N];

static void clauseAndBodyDisagree(void) {
    long sum = 5, largest = 0, product = 1, difference = 100;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < N; i++)
        sum = i > sum ? i : sum;
#pragma omp parallel for reduction(max : largest)
    for (int i = 0; i < N; i++)
        largest = (largest < 0 ? 0 : largest) + 1;
#pragma omp parallel for reduction(* : product)
    for (int i = 0; i < N; i++)
        product += 1;
#pragma omp parallel for reduction(+ : difference)
    for (int i = 0; i < N; i++)
        difference = i - difference;
    printf("%ld %ld %ld %ld\n", sum, largest, product, difference);
}

static void assignedRatherThanAdded(void) {
    int flags = 0, any = 0;
#pragma omp parallel for reduction(+ : flags) reduction(| : any)
    for (int i = 0; i < N; i++)
        if (i % 5 == 0) {
            flags = 1;
            any = i;
        }
    printf("%d %d\n", flags, any);
}

static void roundedAtEveryStep(void) {
    int sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < N; i++)
        sum += i % 2 ? -0.6 * i : 0.7 * i;
    SHOW_INT(sum);
}

static void extremesAmongNans(void) {
    double largest = -1, smallest = 1e9;
#pragma omp parallel for reduction(max : largest) reduction(min : smallest)
    for (int i = 0; i < N; i++) {
        double value = i % 7 == 3 ? NAN : i % 50 + 0.5;
        if (value > largest)
            largest = value;
        smallest = fmin(smallest, value);
    }
    printf("%g %g\n", largest, smallest);
}

static void onlyInfinities(void) {
    double largest = -INFINITY;
    float smallest = INFINITY;
#pragma omp parallel for reduction(max : largest) reduction(min : smallest)
    for (int i = 0; i < N; i++) {
        largest = fmax(largest, -INFINITY * (i + 1));
        smallest = fminf(smallest, INFINITY * (i + 1));
    }
    printf("%g %g\n", largest, smallest);
}

// The tie goes to the lowest index within each thread and in the merge, so the CPU's answer is fixed.
static void tiesInAnExtreme(void) {
    int best = -1, where = -1, lastBest = -1, lastWhere = -1;
#pragma omp parallel
    {
        int myBest = -1, myWhere = -1, myLastBest = -1, myLastWhere = -1;
#pragma omp for
        for (int i = 0; i < N; i++)
            if (i % 10 > myBest) {
                myBest = i % 10;
                myWhere = i;
            }
#pragma omp for
        for (int i = 0; i < N; i++)
            if (i % 10 >= myLastBest) {
                myLastBest = i % 10;
                myLastWhere = i;
            }
#pragma omp critical
        {
            if (myBest > best || (myBest == best && myWhere < where)) {
                best = myBest;
                where = myWhere;
            }
            if (myLastBest > lastBest || (myLastBest == lastBest && myLastWhere > lastWhere)) {
                lastBest = myLastBest;
                lastWhere = myLastWhere;
            }
        }
    }
    printf("%d %d\n", where, lastWhere);
}

static void criticalThatReadsItsTotal(void) {
    int count = 0;
    long sumOfCounts = 0;
    int largest = -1, second = -1;
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
#pragma omp critical
        {
            count++;
            sumOfCounts += count;
        }
    }
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        int value = i * 37 % 101;
#pragma omp critical
        if (value > largest) {
            second = largest;
            largest = value;
        } else if (value > second) {
            second = value;
        }
    }
    printf("%ld %d %d\n", sumOfCounts, largest, second);
}

static void criticalThatStopsAtALimit(void) {
    int taken = 0, first = 0;
#pragma omp parallel for reduction(+ : first)
    for (int i = 0; i < N; i++) {
#pragma omp critical
        if (taken < 17) {
            first += taken == 0;
            taken++;
        }
    }
    printf("%d %d\n", taken, first);
}

static int shared = 1;

static int readShared(void) {
    return shared;
}

// A callee names the original variable, never the loop's copy.
static void calleeSeesTheOriginal(void) {
#pragma omp parallel for private(shared)
    for (int i = 0; i < N; i++) {
        shared = i;
        a[i] = shared + 1000 * readShared();
    }
    SHOW(a);
}

static void scalarReadThroughAPointer(void) {
    int scale = 2, *alias = &scale;
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        if (i == 40)
            *alias = 2;
        a[i] = scale * i;
    }
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        a[i] += i == 7 ? scale : 0;
        if (i == 7) {
            *alias = 9;
            a[i] += scale;
        }
    }
    SHOW(a);
    SHOW_INT(scale);
}

static void fieldsOfASharedStruct(void) {
    struct {
        int first, untouched, last;
    } ends = {1, 2, 3};
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        if (i == 0)
            ends.first = 10;
        if (i == N - 1)
            ends.last += 30;
    }
    SHOW(ends);
}

static void lastprivateOfAnEmptyInnerLoop(void) {
    int j = -1, last = -1;
#pragma omp parallel for lastprivate(j, last)
    for (int i = 0; i < N; i++) {
        last = -i;
        for (j = i; j < N - 1; j++)
            last = j;
    }
    printf("%d %d\n", j, last);
}

static void stridesThatWrap(void) {
    static int bytes[256];
#pragma omp parallel for
    for (int i = 0; i < 200; i++)
        bytes[(unsigned char)(i + 100)] = i;
    SHOW(bytes);
}

int main(void) {
    clauseAndBodyDisagree();
    assignedRatherThanAdded();
    roundedAtEveryStep();
    extremesAmongNans();
    onlyInfinities();
    tiesInAnExtreme();
    criticalThatReadsItsTotal();
    criticalThatStopsAtALimit();
    calleeSeesTheOriginal();
    scalarReadThroughAPointer();
    fieldsOfASharedStruct();
    lastprivateOfAnEmptyInnerLoop();
    stridesThatWrap();
    return 0;
}
