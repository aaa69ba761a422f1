// Local arrays that could be told from arrays on the heap stay where they are, and their loops still offload.
#include "../../support/show.h"

#include <iterator>
#include <numeric>
#include <type_traits>

namespace {

constexpr int kLength = 5000;
#define SHOW_THROUGH(value) SHOW_INT(value)

void fill(int* values, int step) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < kLength; i++)
        values[i] = i * step;
}

void names() {
    struct {
        int member = 4;
    } record;
    int member[kLength], shadowed[kLength], typed[kLength], quoted[kLength], tested[kLength];
    alignas(32) int aligned[kLength];
    int early[kLength], *alias = early;
    for (int* values : {member, shadowed, typed, quoted, tested, aligned, alias})
        fill(values, 3);
    for (int shadowed = 0; shadowed < 2; shadowed++)
        SHOW_INT(shadowed);
    SHOW_INT(record.member + member[5] + early[6]);
    SHOW_INT(std::is_array<decltype(typed)>::value);
    SHOW_INT(__alignof__(aligned));
    SHOW_THROUGH(quoted[7]);
#ifdef tested
    SHOW_INT(tested[1]);
#endif
}

void copies() {
    int byLambda[kLength], byClause[kLength], byTask[kLength];
    for (int* values : {byLambda, byClause, byTask})
        fill(values, 1);
    const auto remembered = [=] { return byLambda[9]; };
    byLambda[9] = -1;
    SHOW_INT(remembered());
#pragma omp parallel firstprivate(byClause)
    byClause[9] = -1;
#pragma omp task
    byTask[9] = -1;
#pragma omp taskwait
    SHOW_INT(byClause[9] + byTask[9]);
}

void jumps(int choice) {
    switch (choice) {
    case 0:;
        int inCase[kLength];
        fill(inCase, 2);
        SHOW(inCase);
        break;
    default:
        goto end;
    }
    int skipped[kLength];
    fill(skipped, 4);
    SHOW(skipped);
end:
    SHOW_INT(choice);
}

struct Counted {
    int value = 7;
};

void values() {
    Counted objects[kLength];
    int some[kLength] = {0, 1};
    int all[kLength]{};
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < kLength; i++)
        all[i] += some[i] + objects[i].value;
    int total = 0;
    for (const int value : all)
        total += value;
    SHOW_INT(total + std::accumulate(std::begin(all), std::end(all), 0));
}

} // namespace

int main() {
    names();
    copies();
    jumps(0);
    jumps(1);
    values();
}
