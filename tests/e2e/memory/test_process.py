"""Forks, exits, signals, crashes, limits and tools, while the program's data is on the device."""

import shutil
import signal
import tempfile
from pathlib import Path

from scenario import Scenario

SOURCE = Path(__file__).parent / "inputs" / "process.c"
FLAGS = ["-O2", "-fopenmp", "-pthread", "-w"]


class Process(Scenario):
    @classmethod
    def setUpClass(cls):
        cls.programs = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="aira-")))

    def setUp(self):
        super().setUp()
        self.plain = self.programs / "plain"
        self.program = self.programs / "program"
        if not self.program.exists():
            self.succeed(["cc", *FLAGS, SOURCE, "-o", self.plain])
            self.succeed(["aira-cc", *FLAGS, SOURCE, "-o", self.program])

    def compare(self, case, status=0, *, command=None, environment=None, offloads=True):
        expected = self.attempt([self.plain, case])
        outcome = self.attempt(
            [*(command or [self.program]), case], {"AIRA_DEVICE": self.device, **(environment or {})}
        )
        self.assertEqual(expected.status, status)
        self.assertEqual((outcome.status, outcome.stdout), (status, expected.stdout), outcome.stderr)
        if offloads:
            self.assertIn(self.device, outcome.trace.devices())
        return outcome

    def test_exit_handlers_and_destructors_read_results(self):
        self.compare("at_exit", 3)

    def test_a_child_inherits_results_and_can_launch(self):
        self.compare("forks")

    def test_exit_while_another_thread_launches(self):
        self.compare("exit_during_a_launch", 4)

    def test_the_programs_fault_handler_gets_only_real_faults(self):
        self.compare("own_handler", 7)

    def test_a_stack_overflow_reaches_the_handler_on_its_own_stack(self):
        self.compare("stack_overflow", 7)

    def test_a_signal_handler_reads_resident_data(self):
        self.compare("timer_signals")

    def test_a_stack_on_the_heap_is_not_protected(self):
        self.compare("coroutine")

    def test_a_real_crash_is_still_one(self):
        self.assertEqual(self.compare("host_crash", -signal.SIGSEGV).stderr, "")
        self.compare("write_to_read_only", -signal.SIGSEGV)

    def test_a_kernels_bad_pointer_crashes_on_the_cpu_if_nothing_was_lost(self):
        outcome = self.compare("kernel_crash", -signal.SIGSEGV, offloads=False)
        self.assertNotIn("only copy", outcome.stderr)

    def test_a_kernels_bad_pointer_stops_the_program_if_data_was_lost(self):
        self.assertIn("only copy", self.compare("late_kernel_crash", -signal.SIGSEGV).stderr)

    def test_more_scattered_pages_than_there_can_be_mappings(self):
        self.compare("scattered")

    def test_a_device_too_small_for_any_chunk_leaves_the_loop_on_the_cpu(self):
        outcome = self.compare("ordinary", environment={"AIRA_DEVICE_MEMORY": "32K"}, offloads=False)
        self.assertEqual(outcome.trace.devices()[0], "cpu")
        self.assertIn("does not fit", outcome.trace.launches()[0]["reason"])

    def test_a_limit_on_address_space(self):
        limited = ["sh", "-c", 'ulimit -v 400000 && exec "$0" "$1"', self.program]
        self.compare("ordinary", command=limited, offloads=self.device == "emu")

    def test_an_unlimited_stack(self):
        self.compare("ordinary", command=["sh", "-c", 'ulimit -s "$(ulimit -Hs)" && exec "$0" "$1"', self.program])

    def test_address_sanitizer(self):
        self.succeed(["aira-cc", *FLAGS, "-fsanitize=address", SOURCE, "-o", "sanitized"])
        options = {"ASAN_OPTIONS": "protect_shadow_gap=0:detect_leaks=0"}
        self.assertEqual(self.compare("ordinary", command=["./sanitized"], environment=options).stderr, "")

    def test_another_allocator_in_front(self):
        self.compare("ordinary", environment={"LD_PRELOAD": "libc.so.6"})

    def test_a_debugger_sees_no_faults(self):
        if shutil.which("gdb") is None:
            self.skipTest("gdb is not installed")
        command = ["gdb", "-batch", "-nx", "-ex", "run", "--args", self.program, "ordinary"]
        outcome = self.attempt(command, {"AIRA_DEVICE": self.device})
        if "ptrace" in outcome.stderr:
            self.skipTest("this system forbids debugging")
        self.assertIn("exited normally", outcome.stdout)
        self.assertIn(self.device, outcome.trace.devices())

    def test_a_library_that_is_loaded_and_unloaded(self):
        source = SOURCE.with_name("plugin.c")
        self.succeed(["aira-cc", *FLAGS, "-shared", "-fPIC", source, "-o", "plugin.so"])
        host = ["cc", "-DHOST", source, "-Wl,--no-as-needed", "-fopenmp", "-o", "host"]
        for runtime in [], [self.tree / "lib" / "libaira.so", f"-Wl,-rpath,{self.tree / 'lib'}"]:
            with self.subTest(linked=bool(runtime)):
                self.succeed(host + runtime)
                outcome = self.succeed(["./host"], {"AIRA_DEVICE": self.device})
                self.assertEqual(outcome.stdout.split(), ["30000", "60000"])
                self.assertEqual(outcome.trace.devices(), [self.device] * 4)
