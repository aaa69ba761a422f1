"""libaira's settings, trace, verification, history and C interface."""

import json
import re
import shlex
import shutil
import tempfile
from pathlib import Path

from scenario import Scenario

INPUTS = Path(__file__).parent / "inputs"
LINES = (INPUTS / "launches.c").read_text().splitlines()
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}


def kernel(label):
    return next(f"launches.c:{number}" for number, line in enumerate(LINES, 1) if line.endswith(f"kernel: {label}"))


class Runtime(Scenario):
    program = None

    def setUp(self):
        super().setUp()
        if Runtime.program is None:
            program = Path(self.enterClassContext(tempfile.TemporaryDirectory())) / "launches"
            self.succeed(["aira-cc", "-O2", "-fopenmp", INPUTS / "launches.c", "-o", program])
            Runtime.program = program

    def launch(self, mode="sound", **environment):
        return self.succeed([self.program, mode], {"AIRA_DEVICE": self.device, "AIRA_TRACE": "t.jsonl", **environment})

    def launches(self):
        events = [json.loads(line) for line in (self.folder / "t.jsonl").read_text().splitlines()]
        return [event for event in events if event["event"] == "launch"]

    def test_a_region_has_an_event_only_if_no_loop_ran_in_it(self):
        self.launch()
        expected = [(kernel("bare"), "cpu"), (kernel("sound"), self.device), *3 * [(kernel("team"), self.device)]]
        self.assertEqual([(event["kernel"], event["device"]) for event in self.launches()], expected)

    def test_a_new_run_replaces_the_trace_and_its_children_share_it(self):
        self.launch()
        self.launch("forks")
        self.assertEqual(len(self.launches()), 12)
        self.assertEqual(len({event["pid"] for event in self.launches()}), 3)

    def test_a_trace_that_cannot_be_written_costs_one_warning(self):
        for path in ("missing/t.jsonl", "."):
            outcome = self.launch(AIRA_TRACE=path)
            self.assertRegex(outcome.stderr, rf"\Aaira: AIRA_TRACE: cannot write {re.escape(path)}: .*\n\Z")
            self.assertEqual(outcome.stdout, self.launch().stdout)

    def test_an_unknown_device_is_named(self):
        self.assertRegex(self.launch(AIRA_DEVICE="tpu").stderr, r"\Aaira: AIRA_DEVICE=tpu is not valid: .*\n\Z")

    def test_an_absent_gpu_costs_one_warning_if_forced_and_none_otherwise(self):
        for device, warnings in (("gpu", 1), ("auto", 0), ("cpu", 0)):
            outcome = self.launch(AIRA_DEVICE=device, **NO_GPU)
            self.assertEqual(len(outcome.stderr.splitlines()), warnings, outcome.stderr)
            self.assertEqual({(event["device"], event["threads"]) for event in self.launches()}, {("cpu", 4)})
            self.assertTrue(all(event["reason"] for event in self.launches()))

    def test_verification_is_silent_where_only_rounding_differs(self):
        expected = self.launch(AIRA_DEVICE="cpu").stdout
        outcome = self.launch(AIRA_VERIFY="1")
        self.assertEqual((outcome.stdout, outcome.stderr), (expected, ""))
        self.assertEqual(sum("the CPU agrees" in event["reason"] for event in self.launches()), 4)

    def test_verification_names_the_kernel_array_and_index_once(self):
        outcome = self.launch("racy", AIRA_VERIFY="1")
        self.assertRegex(outcome.stderr, rf"\Aaira: AIRA_VERIFY: {kernel('racy')}: counts\[\d+\] differs: .*\n\Z")
        self.assertEqual(outcome.stdout, "1998\n")

    def test_damaged_history_is_set_aside_with_one_warning(self):
        settings = {"AIRA_DEVICE": "auto", "AIRA_HISTORY": "my history", "AIRA_TRACE": "", **NO_GPU}
        self.launch("long", **settings)
        files = list((self.folder / "my history").iterdir())
        self.assertTrue(files)
        self.assertEqual(self.launch(**settings).stderr, "")
        for file in files:
            file.write_text(file.read_text().replace("threads 4", "threads 5"))
        self.assertRegex(self.launch(**settings).stderr, r"\Aaira: AIRA_HISTORY: .*checksum.*\n\Z")
        self.assertEqual(self.launch(**settings).stderr, "")

    def test_history_counts_short_loops_that_are_not_all_timed(self):
        self.succeed(["aira-cc", "-O1", "-fopenmp", INPUTS / "short_loops.c", "-o", "short"])
        for each in ("2", "12", "500"):
            with self.subTest(each):
                settings = {"AIRA_DEVICE": "auto", "AIRA_HISTORY": each, "AIRA_TRACE": "", "OMP_NUM_THREADS": "2"}
                self.succeed(["./short", each], {**settings, "OMP_WAIT_POLICY": "passive", **NO_GPU})
                [file] = (self.folder / each).glob("*.timings")
                launches = int(re.search(r"launches (\d+)", file.read_text())[1])
                self.assertTrue(55000 <= launches <= 60016, launches)

    def test_the_c_interface_works_from_a_moved_tree_with_no_variable_set(self):
        moved = self.folder / "moved"
        shutil.copytree(self.tree / "include", moved / "include")
        shutil.copytree(self.tree / "lib/pkgconfig", moved / "lib/pkgconfig")
        for library in (self.tree / "lib").glob("libaira.so*"):
            shutil.copy(library, moved / "lib", follow_symlinks=False)
        flags = self.succeed(
            ["pkg-config", "--cflags", "--libs", "aira"], {"PKG_CONFIG_PATH": f"{moved}/lib/pkgconfig"}
        )
        self.succeed(["cc", "-Wall", "-Werror", INPUTS / "api.c", *shlex.split(flags.stdout), "-o", "api"])
        self.assertEqual(self.succeed(["./api"], {"AIRA_DEVICE": "auto"}).stdout, "0:1 0:1 0:1 100000 100000 0\n")
        self.assertEqual(self.succeed(["./api"], {"AIRA_DEVICE": "emu"}).stdout, "2:1 2:1 0:1 100000 100000 0\n")

    def test_the_library_exports_no_cxx_and_needs_only_the_c_runtime(self):
        library = self.tree / "lib/libaira.so"
        self.assertNotIn(" _Z", self.succeed(["nm", "-D", "--defined-only", library]).stdout)
        needed = re.findall(r"\(NEEDED\).*\[(.*?)\.so", self.succeed(["readelf", "-d", library]).stdout)
        self.assertEqual([name for name in needed if not re.fullmatch("libc|libm|libgcc_s|ld-.*", name)], [])

    def test_the_library_calls_nothing_by_a_plain_word_that_a_program_may_use(self):
        words = """accept access alarm bind close connect dup flock index kill link listen nice open pause pipe poll
            read recv select send sleep socket stat sync times truncate unlink wait write"""
        relocations = self.succeed(["readelf", "-rW", self.tree / "lib/libaira.so"]).stdout
        self.assertEqual(set(words.split()) & set(re.split(r"[\s@]+", relocations)), set())

    def test_the_driver_is_not_loaded_into_a_program_with_its_own_ioctl(self):
        self.write("own.c", "int ioctl(void) { return 0; }")
        self.succeed(["aira-cc", "-fopenmp", INPUTS / "launches.c", "own.c", "-o", "own"])
        outcome = self.succeed(["./own"], {"AIRA_DEVICE": "gpu"})
        self.assertRegex(outcome.stderr, r"\Aaira: AIRA_DEVICE=gpu, but the program defines its own 'ioctl'.*\n\Z")
