"""However a source reaches aira-cc, its loop offloads."""

import os

from build_scenario import ALONE, BuildScenario


class WaysToCompile(BuildScenario):
    def test_several_sources_at_once_then_a_link(self):
        self.succeed(["aira-cc", "-fopenmp", "-O2", "-c", "main.c", "weight.c"])
        self.succeed(["aira-cc", "-fopenmp", "main.o", "weight.o"])
        self.assert_offloads(kernel="main.c:6")

    def test_a_file_whose_static_variable_is_hidden_in_a_header(self):
        self.write(
            "factor.h", "static int factor;\n__attribute__((constructor)) static void set(void) { factor = 2; }\n"
        )
        self.write("weight.c", '#include "factor.h"\nint weight(int i) { return factor * i; }\n')
        self.succeed(["aira-cc", "-O2", "-fopenmp", "main.c", "weight.c"])
        self.assert_offloads()

    def test_by_way_of_assembly(self):
        self.succeed(["aira-cc", "-fopenmp", "-S", "alone.c"])
        self.succeed(["aira-cc", "-fopenmp", "alone.s"])
        self.assert_offloads()

    def test_a_language_that_is_not_the_extensions(self):
        self.write("program.txt", ALONE)
        self.succeed(["aira-cc", "-fopenmp", "-x", "c", "program.txt"])
        self.assert_offloads(kernel="program.txt:6")
        self.write("really_cxx.c", ALONE.replace("weight(i);", "[](int x) { return weight(x); }(i);"))
        self.succeed(["aira-c++", "-fopenmp", "really_cxx.c"])
        self.assert_offloads()

    def test_response_files_longer_than_a_command_can_be(self):
        self.write("inner", "'-o' \"my program\"\r\n" + f"-L/{'x' * 99}\n" * 1100)
        self.write("outer", "-fopenmp --aira-strict @inner alone.c")
        self.succeed(["aira-cc", "@outer"])
        self.assert_offloads("./my program")

    def test_odd_bytes_and_odd_paths(self):
        text = ALONE.replace("{\n", "{ /* caf\xe9 */\n", 1).replace("\n", "\r\n")
        self.write('d\xe9j\xe0 vu/a "b",$c.c', b"\xef\xbb\xbf" + text.encode("latin-1"))
        self.succeed(["aira-cc", "-g", "-fopenmp", 'd\xe9j\xe0 vu/a "b",$c.c', "-o", "d\xe9j\xe0 vu/a b"])
        self.assert_offloads("d\xe9j\xe0 vu/a b", 'a "b",$c.c:6')

    def test_strict_old_standards(self):
        flags = ["-fopenmp", "-pedantic-errors", "-Wall", "-Wextra", "-Wconversion", "-Werror", "alone.c"]
        for compiler, standard in (("aira-cc", "-std=c89"), ("aira-c++", "-std=c++98")):
            self.assertEqual(self.succeed([compiler, standard, *flags]).stderr, "")
            self.assert_offloads()

    def test_flags_that_only_gcc_knows(self):
        self.succeed(
            ["aira-cc", "-fopenmp", "-O3", "-march=native", "-fipa-pta", "--param", "max-unroll-times=2", "alone.c"]
        )
        self.assert_offloads()

    def test_a_temporary_folder_that_does_not_exist(self):
        self.succeed(["aira-cc", "-fopenmp", "alone.c"], {"TMPDIR": str(self.folder / "missing")})
        self.assert_offloads()

    def test_sanitizers(self):
        self.succeed(["aira-cc", "-fopenmp", "-g", "-fsanitize=address,undefined", "alone.c"])
        self.assert_offloads()

    def test_clang_as_the_host(self):
        self.succeed(["aira-cc", "-fopenmp", "-O2", "main.c", "weight.c"], {"AIRA_CC": self.clang_with_openmp()})
        self.assert_offloads()

    def test_installed_under_the_name_cc(self):
        (self.folder / "bin").mkdir()
        (self.folder / "bin/cc").symlink_to(self.tree / "bin/aira-cc")
        self.succeed(["cc", "-fopenmp", "alone.c"], {"PATH": f"{self.folder / 'bin'}:{os.environ['PATH']}"})
        self.assert_offloads()

    def test_ccache_on_either_side(self):
        cache = {"CCACHE_DIR": str(self.folder / "cache")}
        for _ in range(2):
            self.succeed(["ccache", "aira-cc", "-fopenmp", "-MD", "-c", "main.c"], cache)
        self.assertIn("direct_cache_hit\t1", self.succeed(["ccache", "--print-stats"], cache).stdout)
        self.succeed(["aira-cc", "main.o", "weight.c"], cache | {"AIRA_CC": "ccache cc -fopenmp"})
        self.assert_offloads()
