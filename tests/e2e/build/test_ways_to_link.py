"""Device code survives archives, shared libraries and the linker's options."""

from build_scenario import BuildScenario

LIBRARY = """\
long total(const int* values, int count) {
    long sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < count; i++)
        sum += values[i];
    return sum;
}
"""
CALLER = """\
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
long total(const int* values, int count);
int main(void) {
    int* values = malloc(100 * sizeof *values);
    for (int i = 0; i < 100; i++)
        values[i] = 2 * i;
#ifdef PLUGIN
    void* plugin = dlopen("./libtotal.so", RTLD_NOW);
    __typeof__(total)* total = dlsym(plugin, "total");
#endif
    printf("%ld\\n", total(values, 100));
    free(values);
    return 0;
}
"""


class WaysToLink(BuildScenario):
    def test_callee_in_a_static_library(self):
        self.write("unused.c", "int missing(void);\nint unused(void) { return missing(); }\n")
        self.succeed(["aira-cc", "-fopenmp", "-c", "weight.c", "unused.c"])
        self.succeed(["ar", "rcs", "libweight.a", "weight.o", "unused.o"])
        self.succeed(["aira-cc", "-fopenmp", "main.c", "-L.", "-lweight"])
        self.assert_offloads()

    def test_objects_from_another_compiler(self):
        self.succeed(["clang-19", "-c", "weight.c"])
        self.succeed(["aira-cc", "-fopenmp", "alone.c", "weight.o"])
        self.assert_offloads()

    def test_options_that_discard_things(self):
        self.succeed(
            ["aira-cc", "-fopenmp", "-O2", "-ffunction-sections", "-fdata-sections", "-c", "main.c", "weight.c"]
        )
        for flags in (
            ["-fopenmp", "-s", "-Wl,--gc-sections,--as-needed"],
            ["-lgomp", "-no-pie", "-lc"],
            ["-fopenmp", "-fuse-ld=gold", "-Wl,--gc-sections"],
        ):
            with self.subTest(flags):
                self.succeed(["aira-cc", "main.o", "weight.o", *flags])
                self.assert_offloads()
                self.assertNotIn(".aira.ir", self.succeed(["readelf", "-S", "a.out"]).stdout)

    def test_link_time_optimisation(self):
        self.succeed(["aira-cc", "-fopenmp", "-O2", "-flto", "main.c", "weight.c"])
        self.assert_offloads()

    def test_partial_link(self):
        self.succeed(["aira-cc", "-fopenmp", "-c", "main.c", "weight.c"])
        self.succeed(["aira-cc", "-r", "main.o", "weight.o", "-o", "both.o"])
        self.succeed(["aira-cc", "-fopenmp", "both.o"])
        self.assert_offloads()

    def test_the_linkers_dependency_file_names_no_temporary(self):
        self.succeed(["aira-cc", "-fopenmp", "-c", "alone.c"])
        self.succeed(["aira-cc", "-fopenmp", "alone.o", "-Wl,--dependency-file=link.d"])
        text = (self.folder / "link.d").read_text()
        self.assertTrue(text.startswith("a.out:"), text)
        self.assertNotIn("image", text)

    def test_region_in_a_shared_library(self):
        self.write("total.c", LIBRARY)
        self.write("caller.c", CALLER)
        self.succeed(["aira-cc", "-fopenmp", "-fPIC", "-shared", "-Wl,-z,defs", "total.c", "-o", "libtotal.so"])
        self.succeed(["aira-cc", "caller.c", "-L.", "-ltotal", "-Wl,-rpath,$ORIGIN"])
        self.assert_offloads(kernel="total.c:3")
        self.succeed(["cc", "-DPLUGIN", "caller.c"])
        self.assert_offloads(kernel="total.c:3")
