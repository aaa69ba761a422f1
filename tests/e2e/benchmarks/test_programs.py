"""The benchmark programs pass their checks with the plain compiler, and the checks can fail."""

import sys

from scenario import REPOSITORY, Scenario

BENCH = [sys.executable, REPOSITORY / "benchmarks/bench"]
PROGRAMS = sorted(main.parent.name for main in REPOSITORY.glob("benchmarks/*/*/main.c"))


class Programs(Scenario):
    def build(self, *options):
        self.succeed([*BENCH, "build", "made", "--peers", "openmp", "--cflags=-O1 -Wall -Wextra -Werror", *options])

    def test_right_results_pass_and_damaged_ones_fail(self):
        self.build()
        self.assertGreaterEqual(len(PROGRAMS), 16)
        for name in PROGRAMS:
            with self.subTest(name):
                program = self.folder / "made/openmp/bin" / name
                self.assertIn("check: passed", self.succeed([program, "tiny"]).stdout)
                smallest = self.succeed([program, "--n", "3", "--steps", "1", "--seed", "7"])
                self.assertIn("check: passed", smallest.stdout)
                damaged = self.attempt([program, "tiny", "--corrupt"])
                self.assertEqual(damaged.status, 1)
                self.assertIn("check: FAILED", damaged.stdout)

    def test_bad_arguments_are_named(self):
        self.build("--programs", "jacobi")
        for arguments, message in [
            (["huge"], "unknown argument 'huge'"),
            (["--steps"], "--steps needs a whole number"),
            (["--steps", "0"], "not '0'"),
            (["--n", "12x"], "not '12x'"),
            (["--n", "99999999999"], "not '99999999999'"),
        ]:
            with self.subTest(arguments):
                outcome = self.attempt([self.folder / "made/openmp/bin/jacobi", *arguments])
                self.assertEqual(outcome.status, 2)
                self.assertIn(message, outcome.stderr)

    def test_a_missing_peer_is_skipped_and_the_folder_can_move(self):
        built = self.succeed(
            [*BENCH, "build", "made", "--programs", "triad", "--peers", "openmp,cuda", "--nvcc", "absent"]
        )
        self.assertIn("cuda: skipped: absent was not found", built.stdout)
        moved = (self.folder / "made").rename(self.folder / "moved here")
        outcome = self.succeed([sys.executable, moved / "bench", "run", moved, "--sizes", "tiny", "--threads", "1"])
        self.assertIn("cuda: skipped", outcome.stderr)
        self.assertIn("| triad: bandwidth, GB/s |", outcome.stdout)
