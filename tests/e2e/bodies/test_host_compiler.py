"""Kernels mean what the host compiler reads in the source, also where Clang would read something else."""

import differential
from expectations import read_expectations
from random_operands import program, random_expressions
from scenario import Scenario

PROGRAM = """\
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
static long a[4];
{declarations}
int main(void) {{
#pragma omp parallel for
    for (int i = 0; i < 4; i++) {{ {body} }}
    printf("%ld %ld %ld\\n", a[0], a[3], (long)({after}));
    return 0;
}}
"""


def choices(*conditions):
    """Declares kTaken, which has a bit for each condition that holds."""
    bits = "".join(f"#if {condition}\n| {1 << bit}\n#endif\n" for bit, condition in enumerate(conditions))
    return f"enum {{ kTaken = 0\n{bits}}};"


class HostCompiler(Scenario):
    def compare(self, source, flags=(), compiler="cc", host=None):
        """Returns the launches, having checked that the output is the plain program's."""
        name = self.write("main.c" if compiler == "cc" else "main.cpp", source).name
        arguments = ["-O2", "-fopenmp", *flags, name]
        self.succeed([host or compiler, *arguments, "-Wno-unknown-pragmas", "-o", "plain"])
        self.succeed([f"aira-{compiler}", *arguments, "-o", "program"], {"AIRA_CC": host} if host else None)
        outcome = self.succeed(["./program"], {"AIRA_DEVICE": "emu"})
        self.assertEqual(outcome.stdout, self.succeed(["./plain"]).stdout)
        return outcome.trace.launches()

    def check_offloads(self, source, *arguments, **options):
        self.assertEqual([launch["device"] for launch in self.compare(source, *arguments, **options)], ["emu"])

    def check_stays(self, source, reason, flags=()):
        self.assertNotIn("emu", [launch["device"] for launch in self.compare(source, flags)])
        report = self.succeed(["aira-partition", "--report=text", "main.c", "--", *flags]).stdout
        self.assertRegex(report, f"stays on the CPU: .*{reason}")

    def test_predefined_macros_and_feature_tests(self):
        self.write("first.h", "#ifdef __clang__\n#define EARLY 1\n#endif\n#define HAS(x) __has_builtin(x)\n")
        declarations = choices(
            "defined EARLY",
            "defined __LITTLE_ENDIAN__",
            "defined __SIZEOF_FLOAT80__",
            "defined __PIE__",
            "defined linux",
            "defined __has_feature",
            "HAS(__builtin_assume)",
            "HAS(__builtin_shuffle)",
            "__has_attribute(optimize)",
            "__has_attribute(__noipa__)",
            "INT64_C(1) << 40 > INT_MAX",
        )
        source = PROGRAM.format(declarations=declarations, body="a[i] = kTaken + INT64_C(1);", after="kTaken")
        flags = ["-include", "first.h", "-fPIC", "-Ulinux"]
        self.check_offloads(source, flags)
        self.check_offloads(source, flags, host=self.clang_with_openmp())

    def test_those_of_cxx(self):
        declarations = choices("__has_cpp_attribute(clang::fallthrough)", "__has_cpp_attribute(gnu::noipa)")
        body = "a[i] = kTaken + 4 * (__cpp_nontype_template_args + __cpp_deduction_guides + __cplusplus);"
        self.check_offloads(PROGRAM.format(declarations=declarations, body=body, after=0), ["-std=c++2b"], "c++")

    def test_the_line_of_a_macro_over_several(self):
        source = PROGRAM.format(
            declarations="#define AT(x) (100 * __LINE__ + x)", body="a[i] = AT(\n__LINE__\n);", after=0
        )
        self.check_offloads(source)

    def test_a_header_that_only_one_compiler_has(self):
        for header in ("arm_neon.h", "ISO_Fortran_binding.h", "backtrace.h"):
            with self.subTest(header):
                declarations = choices(f"__has_include(<{header}>)")
                self.compare(PROGRAM.format(declarations=declarations, body="a[i] = kTaken;", after=0))
        declarations = choices("__has_include(<stdint.h>)", "__has_include(<inttypes.h>)", "__has_include(<no/such.h>)")
        self.check_offloads(PROGRAM.format(declarations=declarations, body="a[i] = kTaken;", after=0))

    def test_gccs_quadmath_header_is_read(self):
        declarations = "#include <quadmath.h>\n" + choices("__has_include(<quadmath.h>)")
        self.check_offloads(PROGRAM.format(declarations=declarations, body="a[i] = kTaken + FLT128_DIG;", after=0))

    def test_a_stub_does_not_move_the_counter(self):
        source = PROGRAM.format(declarations="", body="a[i] = i;", after="__COUNTER__")
        self.check_offloads(source)
        self.check_stays(source.replace("i < 4", "i < 4 - __COUNTER__"), "macro")
        fill = '#define FILL _Pragma("omp parallel for") for (int i = 0; i < 4 - __COUNTER__; i++) a[i] += 2'
        self.compare(
            PROGRAM.format(declarations=fill + "\nint f(void) { FILL; return __COUNTER__; }", body="", after="f()")
        )

    def test_a_header_that_looks_for_its_neighbour(self):
        self.write("sub/near.h", "")
        loop = "#pragma omp parallel for\nfor (int i = 0; i < 4; i++) a[i] = kTaken;"
        self.write(
            "sub/fill.h", choices('__has_include("near.h")') + f"\nlong fill(void) {{\n{loop}\nreturn a[1]; }}\n"
        )
        self.compare(PROGRAM.format(declarations='#include "sub/fill.h"', body="a[i] = kTaken;", after="fill()"))

    def test_other_pragmas_in_a_macro_with_a_region(self):
        fill = (
            '#define FILL _Pragma("pack(push, 1)") struct Packed { char c; int v; }; _Pragma("pack(pop)") '
            '_Pragma("omp parallel for") for (int i = 0; i < 4; i++) a[i] = sizeof(struct Packed)\n'
            '#define ON_CPU _Pragma("aira devices(cpu)") _Pragma("omp parallel for")\n'
            "long f(void) { FILL; ON_CPU for (int i = 0; i < 4; i++) a[i]++; return a[1]; }"
        )
        source = PROGRAM.format(declarations=fill, body="a[i] = i;", after="f()")
        launches = self.compare(source, ["-Wall", "-Werror"])
        self.assertEqual([launch["device"] for launch in launches], ["emu", "emu", "cpu"])
        self.assertIn("#pragma aira", launches[-1]["reason"])

    def test_airas_pragmas_in_a_header_draw_no_warning(self):
        loop = "#pragma aira devices(cpu)\n#pragma omp parallel for\nfor (int i = 0; i < 4; i++) a[i] = i;"
        self.write("fill.h", f"static void fill(int* a) {{\n{loop}\n}}\n")
        source = '#include "fill.h"\nint main(void) { int a[4]; fill(a); return a[0]; }\n'
        (launch,) = self.compare(source, ["-Wall", "-Werror"])
        self.assertIn("#pragma aira", launch["reason"])

    def test_extensions_that_clang_reads_differently(self):
        cells = "static struct Cell cells[4] = {{.v = 1}, {.v = 2}, {.v = 3}, {.v = 4}};"
        for declarations, body, reason in (
            ('struct __attribute__((scalar_storage_order("big-endian"))) Cell { int v; };', "cells[i].v", "storage"),
            ("#pragma scalar_storage_order big-endian\nstruct Cell { int v; };", "cells[i].v", "storage"),
            ("struct Odd { char c[3]; }; struct Cell { _Atomic struct Odd odd; char v; };", "cells[i].v", "_Atomic"),
            (
                "typedef int Wide __attribute__((aligned(8))); struct Cell { char c; Wide v : 9; };",
                "cells[i].v",
                "aligned",
            ),
            ("struct Cell { unsigned long v : 40; };", "cells[i].v << 39", "wider than an int"),
            ('#pragma GCC optimize("wrapv")\nstruct Cell { int v; };', "cells[i].v + INT_MAX > cells[i].v", "wrapv"),
        ):
            with self.subTest(declarations):
                source = PROGRAM.format(declarations=declarations + cells, body=f"a[i] = {body};", after=0)
                self.check_stays(source, reason)

    def test_a_class_that_fills_the_padding_of_its_base(self):
        base = "struct Base { Base() = default; long x; char c; };"
        for members, device in (("char v;", "cpu"), ("long v;", "emu")):
            declarations = base + f"template <class T> struct Cell : Base {{ {members} }}; static Cell<int> cells[4];"
            source = PROGRAM.format(declarations=declarations, body="cells[i].v = a[i] = i;", after="cells[3].v")
            self.assertEqual([launch["device"] for launch in self.compare(source, ["-std=c++20"], "c++")], [device])

    def test_a_program_with_its_own_function_of_libm(self):
        self.write("own.c", "double round(double x) { return (long)(x + 0.5); }\n")
        source = PROGRAM.format(declarations="double round(double);", body="a[i] = round(-0.5 - i);", after=0)
        (launch,) = self.compare(source, ["own.c"])
        self.assertIn("own round()", launch["reason"])

    def test_random_draws_within_one_expression(self):
        text = program(random_expressions(1, 150))
        test = read_expectations(self.write("operands.c", text))
        differential.build(test, self.tree, self.folder)
        faults = differential.check(test, self.device, self.folder, self.folder)
        self.assertFalse(faults, "\n".join(faults))
        report = self.succeed(["aira-partition", "--report=text", "operands.c"]).stdout
        self.assertRegex(report, "offloads", "not every expression may be refused")
