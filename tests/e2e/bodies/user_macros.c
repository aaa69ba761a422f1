// The user's macros can have any ordinary name, so generated code must use none.
// FLAGS: -Dversion=2 -Dkind=3 -Did=4 -Dreason=5 -Dstate=6
#include "../../support/show.h"

#define iterations 20
#define threads 3
#define site 7
#define slots 8
#define instance 9
#define loop 10
#define region 11
#define member 12
#define count 13

static int a[iterations];

int main(void) {
    int sum = version + kind + id + reason + state;
#pragma omp parallel for num_threads(threads) // OFFLOADS
    for (int i = 0; i < iterations; i++)
        a[i] = i + site + slots + instance;
#pragma omp parallel
    {
#pragma omp for reduction(+ : sum) // OFFLOADS
        for (int i = 0; i < iterations; i++)
            sum += a[i] + loop + region + member + count;
    }
    SHOW_INT(sum);
    return 0;
}
