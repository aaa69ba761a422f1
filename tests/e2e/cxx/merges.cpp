// A class's operators may do anything with a thread's total, and a reference may lead to a slot of the thread's own.
#include <omp.h>

#include <cstdio>

constexpr int kCount = 1000;
static long doubled[kCount];

struct Tally {
    long count = 0;
    double sum = 0;

    Tally& operator+=(const Tally& other) {
        count += other.count;
        sum += other.sum;
        return *this;
    }
};

struct Means {
    double total = 0;

    void operator+=(const Tally& tally) { total += tally.sum / static_cast<double>(tally.count); }
};

struct Square {
    long value;

    explicit Square(long side) : value(side * side) {}
};

int main() {
    Tally all;
    Means means;
    long squares = 0;
    long slots[64] = {};
#pragma omp parallel
    {
        Tally own;
#pragma omp for // OFFLOADS
        for (int i = 0; i < kCount; i++) {
            own.count++;
            own.sum += doubled[i] = 2 * i;
        }
#pragma omp critical
        all += own;
    }
#pragma omp parallel
    {
        Tally own;
#pragma omp for // OFFLOADS
        for (int i = 0; i < kCount; i++) {
            own.count++;
            own.sum += 2 * i;
        }
#pragma omp critical
        means += own;
    }
#pragma omp parallel
    {
        long own = 0;
#pragma omp for // OFFLOADS
        for (int i = 0; i < kCount; i++)
            own += i;
#pragma omp critical
        squares += Square(own).value;
    }
#pragma omp parallel
    {
        long own = 0;
        long& slot = slots[omp_get_thread_num()];
#pragma omp for // OFFLOADS
        for (int i = 0; i < kCount; i++)
            own += i;
#pragma omp atomic
        slot += own;
    }
    std::printf("%ld %g %g %ld %ld\n", all.count, all.sum, means.total, squares, slots[1]);
}
