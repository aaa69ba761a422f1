"""Whatever goes wrong in AIRA's part, the user gets a working program, or a message that names the cause."""

import shutil
import signal

from build_scenario import ALONE, BuildScenario


class FallingBack(BuildScenario):
    def compiler_whose_partitioner_first(self, shell_code):
        """A copy of aira-cc beside a script that runs `shell_code`, with $out set, and then the real aira-partition."""
        script = f'#!/bin/sh\nout=${{1#*=}}\n{shell_code}\nexec "{self.tree}/bin/aira-partition" "$@"\n'
        self.write("tree/bin/aira-partition", script, executable=True)
        for name in ("include", "lib"):
            if not (self.folder / "tree" / name).exists():
                (self.folder / "tree" / name).symlink_to(self.tree / name)
        return shutil.copy(self.tree / "bin/aira-cc", self.folder / "tree/bin")

    def test_a_failure_at_any_step_leaves_the_plain_program(self):
        for fault in (
            "echo trouble >&2; kill -KILL $$",
            'echo trouble >"$out"; exit 0',
            "case $1 in --emit-image=*) echo trouble; exit 1;; esac",
            'case $1 in --emit-image=*) echo "int trouble(); int f() { return trouble(); }" >"$out"; exit 0;; esac',
        ):
            with self.subTest(fault):
                compiler = self.compiler_whose_partitioner_first(fault)
                self.assertEqual(self.succeed([compiler, "-fopenmp", "alone.c"]).stderr, "")
                self.assert_runs_without_aira()
                explained = self.succeed([compiler, "--aira-verbose", "-fopenmp", "alone.c"]).stderr
                self.assertRegex(explained, r"(?s)stays on the CPU.*trouble")

    def test_a_warning_in_generated_code_is_not_the_users_concern(self):
        compiler = self.compiler_whose_partitioner_first(
            f'case $1 in --emit-host=*) "{self.tree}/bin/aira-partition" "$@"\n'
            'echo "static int aira_unused;" >>"$out"; exit 0;; esac'
        )
        for flags in (["-Wall"], ["-Wall", "-Werror"]):
            self.assertEqual(self.succeed([compiler, *flags, "-fopenmp", "alone.c"]).stderr, "")
            self.assert_offloads()

    def test_a_signal_leaves_no_file_behind(self):
        for mode in ("host", "image"):
            compiler = self.compiler_whose_partitioner_first(
                f"case $1 in --emit-{mode}=*) mktemp; touch waiting; exec sleep 100;; esac"
            )
            before = self.files()
            process = self.start([compiler, "-fopenmp", "alone.c"])
            self.wait_until((self.folder / "waiting").exists, "the partitioner runs")
            process.terminate()
            self.assertEqual(process.wait(), -signal.SIGTERM)
            (self.folder / "waiting").unlink()
            self.assertEqual(self.files(), before)

    def test_objects_linked_by_another_compiler(self):
        self.succeed(["aira-cc", "-fopenmp", "-c", "alone.c"])
        self.succeed(["cc", "-fopenmp", "alone.o"])
        self.assert_runs_without_aira()

    def test_static_programs(self):
        self.succeed(["aira-cc", "-fopenmp", "-c", "alone.c"])
        self.succeed(["aira-cc", "-fopenmp", "-static", "alone.o"])
        self.assert_runs_without_aira()

    def test_profile_guided_optimisation(self):
        for flag in ("-fprofile-generate", "-fprofile-use"):
            self.assertEqual(self.succeed(["aira-cc", "-O2", "-fopenmp", flag, "-c", "alone.c"]).stderr, "")
            self.succeed(["aira-cc", "-fopenmp", flag, "alone.o"])
            self.assert_runs_without_aira()

    def test_source_on_stdin(self):
        self.succeed(["aira-cc", "-fopenmp", "-x", "c", "-"], stdin=ALONE)
        self.assert_runs_without_aira()

    def test_a_program_without_regions_does_not_need_libaira(self):
        self.write("empty.c", "int main(void) { return 0; }\n")
        self.succeed(["aira-cc", "-fopenmp", "empty.c"])
        self.assertNotIn("libaira", self.succeed(["readelf", "-d", "a.out"]).stdout)

    def test_a_wrong_pragma_is_an_error(self):
        self.write("wrong.c", ALONE.replace("#pragma omp", "#pragma aira nonsense\n#pragma omp"))
        outcome = self.attempt(["aira-cc", "-fopenmp", "-c", "wrong.c"])
        self.assertEqual(outcome.status, 1)
        self.assertRegex(outcome.stderr, r"wrong\.c:6:.*nonsense")
        self.assertNotIn("wrong.o", self.files())

    def test_mistakes_in_airas_settings_are_named(self):
        self.write("wrapper", '#!/bin/sh\nexec aira-cc "$@"\n', executable=True)
        for flags, host, message in (
            (["--aira-fast"], "cc", "unknown flag '--aira-fast'"),
            (["--aira-arch=hopper"], "cc", "not 'hopper'"),
            ([], "no-such-cc", "'no-such-cc' was not found; set AIRA_CC"),
            ([], "aira-cc", "is AIRA itself"),
            ([], "./wrapper", "runs AIRA itself"),
        ):
            outcome = self.attempt(["aira-cc", *flags, "-c", "alone.c"], {"AIRA_CC": host})
            self.assertEqual(outcome.status, 1)
            self.assertIn(message, outcome.stderr)
            self.assertNotIn("alone.o", self.files())
