"""Unmodified programs under `aira run` get the answers that their own libraries give."""

import sysconfig
from pathlib import Path

from differential import same_text
from scenario import Scenario

INPUTS = Path(__file__).parent / "inputs"
LIBRARIES = Path("/usr/lib") / (sysconfig.get_config_var("MULTIARCH") or "")
REFERENCE = LIBRARIES / "blas"
MATRIX_BYTES = 300 * 307 * 8


class Interception(Scenario):
    def compare(self, command, device=None, tolerance=0, **environment):
        expected = self.attempt(command)
        outcome = self.attempt(["aira", "run", "--", *command], {"AIRA_DEVICE": device or self.device, **environment})
        self.assertEqual((outcome.status, outcome.stderr), (expected.status, expected.stderr))
        self.assertTrue(same_text(expected.stdout, outcome.stdout, tolerance), expected.stdout + outcome.stdout)
        return outcome.trace

    def build_blas(self, compiler="cc"):
        self.succeed([compiler, "-O2", "-fopenmp", INPUTS / "blas.c", "-o", "blas", "-lblas"])

    def test_products_in_every_layout_whole_split_and_out_of_core(self):
        self.build_blas()
        self.assertEqual(self.compare(["./blas", "products"]).devices("cblas_dgemm"), [self.device] * 8)
        both = f"cpu+{self.device}"
        self.assertEqual(self.compare(["./blas", "products"], both).devices(), [both] * 8)
        if self.device == "emu":
            self.assertEqual(self.compare(["./blas", "products"], AIRA_DEVICE_MEMORY="768K").devices(), ["emu"] * 8)
        self.assertEqual(self.compare(["./blas", "products"], AIRA_DEVICE_MEMORY="1K").devices(), ["cpu"] * 8)

    def test_what_a_call_must_not_read_or_write(self):
        self.build_blas()
        self.assertEqual(self.compare(["./blas", "untouched"]).devices(), [self.device] * 3)

    def test_threads_forks_and_child_processes(self):
        self.build_blas()
        self.assertGreaterEqual(self.compare(["sh", "-c", "./blas threads; :"]).devices().count(self.device), 24)

    def test_invalid_arguments_reach_the_library(self):
        self.build_blas()
        self.assertEqual(self.compare(["./blas", "invalid"]).devices(), [])

    def test_calls_share_resident_data_with_kernels(self):
        self.build_blas("aira-cc")
        trace = self.compare(["./blas", "kernels"])
        self.assertEqual(trace.devices(), [self.device] * 40)
        self.assertLess(trace.copied("device") + trace.copied("host"), 5 * MATRIX_BYTES)

    def test_plug_ins_with_libraries_of_their_own_and_either_width_of_integer(self):
        self.succeed(["cc", INPUTS / "host.c", "-o", "host"])
        for name, library in (("int", "-lblas"), ("long", "-l:libblas64.so.3")):
            self.succeed(["cc", "-shared", "-fPIC", f"-DINTEGER={name}", INPUTS / "module.c", "-o", name, library])
        trace = self.compare(["./host", *["./int", "./long"] * 5])
        self.assertEqual(trace.devices("dgemm_"), [self.device] * 10)

    def test_the_reference_test_programs_pass(self):
        programs = [(f"xblat{level}{p}", f"{p}blat{level}.in") for level in "23" for p in "sdcz"]
        programs += [(f"x{p}cblat{level}", f"{p}in{level}") for level in "23" for p in "sdcz"]
        environment = {"AIRA_DEVICE": self.device, "LD_LIBRARY_PATH": str(REFERENCE)}
        for program, data in programs:
            with self.subTest(program):
                command = ["aira", "run", "--", REFERENCE / program]
                outcome = self.succeed(command, environment, (REFERENCE / data).read_text())
                summary = self.folder / data.replace(".in", ".out")
                said = summary.read_text() if summary.exists() else outcome.stdout
                self.assertIn("PASSED", said)
                self.assertNotRegex(said, "FAIL|FATAL|SUSPECT|ABANDON")
                self.assertGreater(outcome.trace.devices().count(self.device), 1000)

    def test_fourier_transforms(self):
        for flags, tolerance in ((["-lfftw3"], 1e-9), (["-DSINGLE", "-lfftw3f"], 1e-4)):
            with self.subTest(flags):
                self.succeed(["cc", "-O2", INPUTS / "fourier.c", "-o", "fourier", *flags])
                self.assertEqual(self.compare(["./fourier"], tolerance=tolerance).devices(), [self.device] * 17)

    def test_timings_persist_and_a_damaged_file_is_set_aside(self):
        self.build_blas()
        run = ["aira", "run", "--", "./blas", "products"]
        self.succeed(run, {"AIRA_HISTORY": "history"})
        self.assertIn("(measured)", self.succeed(run, {"AIRA_HISTORY": "history"}).trace.launches()[0]["reason"])
        (file,) = (self.folder / "history").iterdir()
        self.assertEqual(file.parent.stat().st_mode & 0o077, 0, "timings tell what a user runs")
        file.write_text(file.read_text()[:-30])
        self.assertIn("set aside", self.succeed(run, {"AIRA_HISTORY": "history"}).stderr)
