"""Solvers move their data a few times, however many steps they take."""

import itertools
import os
import re
import tempfile
from pathlib import Path

from scenario import Scenario

SOURCE = Path(__file__).parent / "inputs" / "solvers.c"


class Residency(Scenario):
    @classmethod
    def setUpClass(cls):
        cls.programs = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="aira-")))

    def setUp(self):
        super().setUp()
        if not (self.programs / "program").exists():
            self.succeed(["cc", "-O2", "-fopenmp", SOURCE, "-o", self.programs / "plain"])
            self.succeed(["aira-cc", "-g", "-O2", "-fopenmp", SOURCE, "-o", self.programs / "program"])

    def solve(self, case, size, steps, environment=None):
        """Returns the working set and the trace."""
        arguments = [case, str(size), str(steps)]
        expected = self.succeed([self.programs / "plain", *arguments])
        outcome = self.succeed(
            [self.programs / "program", *arguments], {"AIRA_DEVICE": self.device, **(environment or {})}
        )
        self.assertEqual(outcome.stdout, expected.stdout)
        self.assertEqual(set(outcome.trace.devices()), {self.device})
        return int(outcome.stdout.split()[0]), outcome.trace

    def assert_resident(self, case, *runs):
        for size, steps in runs:
            with self.subTest(size=size):
                working_set, trace = self.solve(case, size, steps)
                self.assertLessEqual(trace.copied("device") + trace.copied("host"), 3 * working_set)

    def test_stencil(self):
        self.assert_resident("stencil", (32, 500), (100, 200), (600, 20))

    def test_stencil_on_static_arrays(self):
        self.assert_resident("static", (400, 100))

    def test_stencil_on_jagged_rows(self):
        self.assert_resident("jagged", (28, 300), (100, 200), (600, 20))

    def test_conjugate_gradient(self):
        self.assert_resident("cg", (500, 200), (5000, 100), (100000, 20))

    def test_a_glance_fetches_a_page_and_freeing_fetches_nothing(self):
        _, trace = self.solve("glances", 1000000, 10)
        self.assertEqual(trace.copied("host"), 10 * 4096)

    def test_the_trace_names_the_code_that_fetched_data(self):
        _, trace = self.solve("glances", 1000000, 1)
        (copy,) = [event for event in trace.events if event.get("cause") == "host access"]
        self.assertEqual(Path(copy["module"]), (self.programs / "program").resolve())
        found = self.succeed(["addr2line", "-e", copy["module"], hex(copy["offset"])])
        self.assertIn("solvers.c:", found.stdout)

    def test_pages_are_wired_once_they_have_crossed_often_and_within_the_cap(self):
        self.succeed(
            ["aira-cc", "-O2", "-D_GNU_SOURCE", "-fopenmp", SOURCE.parents[1] / "wired_pages.c", "-o", "wired"]
        )

        def wired_copies(**variables):
            trace = self.succeed(["./wired"], {"AIRA_DEVICE": self.device, **variables}).trace
            uploads = [event for event in trace.events if event.get("to") == "device" and event["bytes"] > 300000]
            return [event.get("wired", False) for event in uploads]

        self.assertFalse(any(wired_copies(AIRA_WIRED_MEMORY="200K")))
        if tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) < (5, 19):
            self.skipTest("this Linux is too old for wires")
        wired = wired_copies()
        self.assertEqual((wired[0], wired[-1]), (False, False), "new pages, and those after a fork, are staged")
        self.assertEqual(sum(now and not before for before, now in itertools.pairwise(wired)), 6)

    def test_a_full_device_evicts(self):
        working_set, trace = self.solve("cg", 1000000, 2, {"AIRA_DEVICE_MEMORY": "68M"})
        self.assertGreater(trace.copied("device"), working_set)
