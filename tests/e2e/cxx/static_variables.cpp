// Variables with internal linkage, to which GCC and Clang give different symbols.
// FLAGS: -std=c++17
#include "../../support/show.h"

#include <map>
#include <string>
#include <vector>

constexpr int N = 40;

static std::string word = "a string that is too long to be held in place";
static std::vector<std::string> words(3, "four");
const std::map<int, std::string> unused[3];
template <class T>
static T ofTemplate[N] = {1, 2};

namespace outer {
static std::string tagged[4] = {"x", "yy"};
template <class T>
static T nestedTemplate[N] = {8};
namespace {
static int staticInUnnamed[N] = {3}; // NOLINT(readability-static-definition-in-anonymous-namespace)
}
} // namespace outer

namespace {
std::string unnamed[4] = {"zzz"};
const std::vector<int> constant(N, 5);
const std::string constants[4] = {"c"};
template <class T>
T unnamedTemplate[N] = {4};
template <class T>
std::string taggedTemplate[4] = {"t"};

struct Holder {
    static std::string member[4];
    static const std::vector<int> constantMember;
};
std::string Holder::member[4] = {"mmmmm"};
const std::vector<int> Holder::constantMember(N, 6);
} // namespace

int main() {
    long a[N];
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < N; i++) {
        a[i] = word[i] + words[i % 3].size() + ofTemplate<int>[i] + outer::nestedTemplate<int>[i];
        a[i] += outer::tagged[i % 4].size() + outer::staticInUnnamed[i] + unnamed[i % 4].size() + constant[i];
        a[i] += constants[i % 4].size() + unnamedTemplate<long>[i] + taggedTemplate<int>[i % 4].size();
        a[i] += Holder::member[i % 4].size() + Holder::constantMember[i];
    }
    SHOW(a);
}
