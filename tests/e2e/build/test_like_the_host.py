"""aira-cc has the host compiler's outputs, diagnostics and exit status."""

from build_scenario import ALONE, BuildScenario

BROKEN = ALONE.replace("sum += weight(i)", "sum += missing")
UNTIDY = ALONE.replace("sum += weight(i);", "{ int unused; sum += weight(i); }")


class LikeTheHost(BuildScenario):
    def test_commands_that_make_no_code(self):
        for arguments in ([], ["--version"], ["-dumpmachine"], ["-fopenmp", "-print-search-dirs"]):
            self.assert_like_host(arguments)
        for flag in ("-E", "-M", "-MM", "-fsyntax-only"):
            self.assertEqual(self.assert_like_host(["-fopenmp", flag, "main.c"]), 0)

    def test_without_openmp_the_bytes_are_the_same(self):
        for flags in (["-c"], [], ["-fopenmp", "-fno-openmp"]):
            self.succeed(["cc", *flags, "alone.c", "-o", "plain"])
            self.succeed(["aira-cc", "--aira-strict", *flags, "alone.c", "-o", "ours"])
            self.assertEqual((self.folder / "ours").read_bytes(), (self.folder / "plain").read_bytes())

    def test_loops_are_aligned_unless_the_user_says_otherwise(self):
        for flags, aligned in (([], True), (["-falign-loops=8"], False)):
            self.succeed(["aira-cc", "-O2", "-fopenmp", *flags, "-S", "alone.c"])
            self.assertEqual(".p2align 5" in (self.folder / "alone.s").read_text().replace("\t", " "), aligned)

    def test_mistakes_in_the_command(self):
        for arguments in (
            ["-c", "missing.c"],
            ["-c", "main.c", "weight.c", "-o", "both.o"],
            ["-c", "alone.c", "-fno-such-flag"],
            ["-c", "alone.c", "-o", "no/such/folder.o"],
            ["-c", "alone.c", "-MD", "-MF", "no/such/folder.d"],
            ["-c", "alone.c", "-o"],
            ["alone.c", "-o", "alone.c"],
            ["alone.c", "-lmissing"],
            ["@missing"],
        ):
            self.assertNotEqual(self.assert_like_host(["-fopenmp", *arguments]), 0)

    def test_an_error_in_one_of_several_sources(self):
        self.write("broken.c", BROKEN)
        self.assertEqual(self.assert_like_host(["-fopenmp", "-MMD", "-c", "broken.c", "weight.c"]), 1)
        self.assertEqual(self.assert_like_host(["-fopenmp", "broken.c", "weight.c"]), 1)

    def test_warnings(self):
        self.write("src/untidy.c", UNTIDY)
        self.assertEqual(self.assert_like_host(["-fopenmp", "-Wall", "-c", "src/untidy.c"]), 0)
        self.assertEqual(self.assert_like_host(["-fopenmp", "-Wall", "-Werror", "-c", "src/untidy.c"]), 1)

    def test_linker_errors_appear_once(self):
        self.succeed(["aira-cc", "-fopenmp", "-c", "main.c"])
        outcome = self.attempt(["aira-cc", "-fopenmp", "main.o"])
        self.assertEqual((outcome.status, outcome.stderr.count("undefined reference to `weight'")), (1, 1))
        self.assertNotIn("a.out", self.files())

    def test_dependency_files(self):
        self.write("src/my $file.c", '#include "weight.h"\nint x;\n')
        self.write("out.dir/keep", "")
        for arguments in (
            ["-c", "-MD", "main.c"],
            ["-c", "-MMD", "-MP", "-I.", "src/my $file.c", "-o", "out.dir/my $object"],
            ["-c", "-MMD", "-MT", "one", "-MQ", "$two", "-MFother.d", "weight.c", "-o", "out.dir/weight.c.o"],
            ["-S", "-MMD", "weight.c"],
            ["-c", "-Wp,-MMD,kernel.d", "weight.c", "-o", "out.dir/x.o"],
            ["-MMD", "main.c", "weight.c"],
            ["-MMD", "alone.c", "-o", "out.dir/program"],
        ):
            self.assertEqual(self.assert_like_host(["-fopenmp", *arguments]), 0)

    def test_clang_as_the_host(self):
        clang = self.clang_with_openmp()
        self.write("untidy.c", UNTIDY)
        self.assert_like_host(["-fopenmp", "-Wall", "-MD", "-c", "untidy.c", "-o", "x.o"], clang)
        self.assertEqual(self.assert_like_host(["-fopenmp", "-Werror", "-MMD", "alone.c", "-lm", "-s"], clang), 0)

    def test_files_kept_beside_the_object(self):
        for flag in ("--coverage", "-save-temps", "-fstack-usage", "-fcallgraph-info"):
            self.assertEqual(self.assert_like_host(["-fopenmp", flag, "-c", "weight.c"]), 0)

    def test_headers_are_found_and_named_alike(self):
        self.write("src/config.h", "#define MINE __FILE__\n")
        self.write("lib/config.h", "#define THEIRS __FILE__\nstatic const char* name = __FILE__;\n")
        self.write("api/api.h", '#include "config.h"\n')
        self.write("here.h", "static const char* here = __FILE__;\n")
        text = """\
int puts(const char*);
#include "{}"
#include "api.h"
int main(void) {{ puts({}); puts(__BASE_FILE__); }}
"""
        self.write("src/a.c", text.format("config.h", "name"))
        self.write("a.c", text.format("here.h", "here"))
        for source, expected in (("src/a.c", "lib/config.h"), ("a.c", "here.h")):
            self.succeed(["aira-cc", "-fopenmp", "-Ilib", "-Iapi", source])
            self.assertEqual(self.succeed(["./a.out"]).stdout.split(), [expected, source])

    def test_debug_information_names_the_users_file_and_is_reproducible(self):
        self.write("src/alone.c", ALONE)
        for name in ("first.o", "second.o"):
            self.succeed(
                ["aira-cc", "-g", "-fopenmp", "-fdebug-prefix-map=src=mapped", "-c", "src/alone.c", "-o", name]
            )
        self.assertEqual((self.folder / "first.o").read_bytes(), (self.folder / "second.o").read_bytes())
        self.assertIn("mapped/alone.c", self.succeed(["readelf", "--debug-dump=info", "first.o"]).stdout)
        lines = self.succeed(["readelf", "--debug-dump=decodedline", "first.o"]).stdout
        self.assertRegex(lines, r"alone\.c +8 ")
