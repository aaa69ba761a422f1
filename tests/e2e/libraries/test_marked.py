"""Components and variants that are marked with `#pragma aira`."""

from pathlib import Path

from scenario import Scenario

INPUTS = Path(__file__).parent / "inputs"
FLAGS = ["-O2", "-fopenmp", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"]
SOURCES = [INPUTS / "marked.c", INPUTS / "marked_variants.c"]

SCOPES = """#include <cstdio>
#include <stdexcept>
#include <vector>
namespace outer { namespace {
enum class Unit : char { One = 1, Ten = 10 };
#pragma aira component(fill) overwrites(to[n]) divide(n)
[[gnu::noinline]] void fill(std::size_t n, Unit unit, bool twice, long* to) {
    if (n == 0) throw std::length_error("empty");
    for (std::size_t i = 0; i < n; ++i) to[i] = long(unit) * (twice ? 2 : 1);
}
void other(int) {}
_Pragma("aira variant(fill, emu) when(n > 0)")
void other(std::size_t n, Unit unit, bool twice, long* to, void* = nullptr) {
    while (n-- > 0) to[n] = long(unit) << twice;
}
} }
int main() {
    std::vector<long> values(1000);
    outer::other(1);
    outer::fill(values.size(), outer::Unit::Ten, true, values.data());
    try { outer::fill(0, outer::Unit::One, false, nullptr); } catch (const std::exception& e) { std::puts(e.what()); }
    std::printf("%ld %ld\\n", values.front(), values.back());
}
"""


def variants(outcome, component):
    return [(launch["variant"], launch["device"]) for launch in outcome.trace.launches(component)]


class Marked(Scenario):
    def expected(self):
        self.succeed(["cc", *FLAGS, "-Wno-unknown-pragmas", *SOURCES, "-o", "plain"])
        return self.succeed(["./plain"]).stdout

    def test_every_variant_gives_what_the_marked_code_gives(self):
        expected = self.expected()
        self.succeed(["aira-cc", *FLAGS, *SOURCES, "-o", "program"])
        for environment, device in (
            ({"AIRA_DEVICE": "emu"}, "emu"),
            ({"AIRA_DEVICE": "cpu+emu"}, "cpu+emu"),
            ({"AIRA_DEVICE": "emu", "AIRA_DEVICE_MEMORY": "1M"}, "emu"),
        ):
            with self.subTest(environment):
                outcome = self.succeed(["./program"], environment)
                self.assertEqual((outcome.stdout, outcome.stderr), (expected, ""))
                self.assertEqual(
                    variants(outcome, "rows"), [("rowsOnDevice", device)] * 6 + [("as-written", "cpu")] * 2
                )
                self.assertEqual(variants(outcome, "total"), [("totalOnDevice", "emu")] * 7)

        outcome = self.succeed(["./program"], {"AIRA_DEVICE": "cpu"})
        self.assertEqual(outcome.stdout, expected)
        self.assertEqual(variants(outcome, "total"), [("as-written", "cpu")] * 7)
        shifts = [name for name, _ in variants(outcome, "shift")]
        self.assertEqual(
            (len(shifts), shifts[-1]), (7, "as-written"), "a team's calls and unsuited ones run as written"
        )
        self.assertIn("shiftSerially", shifts, "a variant that has not been measured is tried")

        listed = self.succeed(["aira", "variants", "program"]).stdout.splitlines()
        self.assertEqual(
            [line.split()[:3] for line in listed[1:]],
            [["rows", "rowsOnDevice", "emu"], ["shift", "shiftSerially", "cpu"], ["total", "totalOnDevice", "emu"]],
        )

    def check_cxx_with_a_library_in_c(self, cc, cxx):
        host = {"AIRA_CC": cc, "AIRA_CXX": cxx}
        self.succeed(["aira-cc", *FLAGS, "-shared", "-fPIC", SOURCES[1], "-o", "libvariants.so"], host)
        self.succeed(["aira-c++", *FLAGS, "-c", "-x", "c++", SOURCES[0]], host)
        self.succeed(["aira-c++", *FLAGS, "marked.o", "./libvariants.so", "-o", "program"], host)
        outcome = self.succeed(["./program"], {"AIRA_DEVICE": "emu"})
        self.assertEqual((outcome.stdout, outcome.stderr), (self.expected(), ""))
        self.assertEqual(variants(outcome, "rows")[0], ("rowsOnDevice", "emu"))

    def test_a_component_in_cxx_finds_variants_in_a_library_in_c(self):
        self.check_cxx_with_a_library_in_c("cc", "c++")

    def test_the_same_with_clang_as_the_host(self):
        clang = self.clang_with_openmp()
        self.check_cxx_with_a_library_in_c(clang, clang.replace("clang", "clang++"))

    def test_the_pragmas_stay_known_where_generated_code_draws_a_warning(self):
        self.write("small.c", "#pragma aira component(one) overwrites(x)\nvoid one(int* x) { *x = 1; }\n")
        outcome = self.succeed(["aira-cc", "--aira-verbose", *FLAGS, "-Wframe-larger-than=200", "-c", "small.c"])
        self.assertIn("-Wno-unknown-pragmas", outcome.stderr)

    def test_objects_link_without_libaira(self):
        self.succeed(["aira-cc", *FLAGS, "-c", *SOURCES])
        self.succeed(["cc", "-fopenmp", "marked.o", "marked_variants.o", "-o", "program"])
        self.assertEqual(self.succeed(["./program"]).stdout, self.expected())

    def test_namespaces_overloads_and_exceptions(self):
        self.write("scopes.cpp", SCOPES)
        self.succeed(["aira-c++", *FLAGS, "scopes.cpp", "-o", "program"])
        outcome = self.succeed(["./program"], {"AIRA_DEVICE": "cpu+emu"})
        self.assertEqual(outcome.stdout, "empty\n20 20\n")
        self.assertEqual(variants(outcome, "fill"), [("other", "cpu+emu"), ("as-written", "cpu")])

    def test_a_variant_of_other_types_is_left_out_with_one_warning(self):
        wrong = (
            "#pragma aira variant(total, emu)\nvoid f(long n, double* a, double* b, double* c, void* s) { *c = 0; }\n"
        )
        self.write("wrong.c", wrong)
        self.succeed(["aira-cc", "-fopenmp", "wrong.c", *SOURCES, "-o", "program"])
        outcome = self.succeed(["./program"], {"AIRA_DEVICE": "emu"})
        self.assertEqual(outcome.stdout, self.expected())
        self.assertEqual(
            outcome.stderr,
            "aira: the variants of total(long, double*, double*, double*) are not used for "
            "total(int, double*, double*, double*), whose types differ\n",
        )
