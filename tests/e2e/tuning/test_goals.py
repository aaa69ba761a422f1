"""Goals: how they are given and changed, where their figures come from, and what happens when one cannot be met."""

import threading
import time
from pathlib import Path

from scenario import Scenario

INPUTS = Path(__file__).parent / "inputs"
MARKED = """#include <unistd.h>
#pragma aira component(nap)
static void nap(void) { usleep(20000); }
int main(void) { for (int call = 0; call < 20; call++) nap(); }
"""


def windows(trace):
    return [event for event in trace.events if event["event"] == "power"]


def goals(trace):
    return list(dict.fromkeys(window["goal"] for window in windows(trace)))


class Goals(Scenario):
    def setUp(self):
        super().setUp()
        self.build(INPUTS / "goals.c", "goals")
        self.variables = {"AIRA_DEVICE": "cpu", "AIRA_POWERCAP": str(self.folder / "powercap")}

    def build(self, source, name):
        library = [f"-I{self.tree}/include", f"-L{self.tree}/lib", "-laira"]
        self.succeed(["aira-cc", "-O2", "-fopenmp", source, *library, "-o", name])

    def test_a_program_changes_its_goal_and_a_bad_one_changes_nothing(self):
        outcome = self.succeed(["./goals", "least energy", "warmest", "Fastest, under 90000W"], self.variables)
        self.assertRegex(outcome.stdout, r"\Aexpected what to aim for at 'warmest'; a goal is 'fastest'.*\n\Z")
        self.assertEqual(goals(outcome.trace), ["least energy", "Fastest under 90000W"])
        self.assertEqual(
            {event["cpu_watts_are"] for event in windows(outcome.trace) + outcome.trace.launches()}, {"estimated"}
        )
        self.assertEqual(outcome.stderr, "")

    def test_a_malformed_goal_shows_the_syntax(self):
        outcome = self.attempt(["aira", "run", "--goal", "fastest under 150", "--", "./goals"])
        self.assertEqual(outcome.status, 2)
        self.assertRegex(outcome.stderr, "expected s, ms.*'under 150 W'")
        outcome = self.succeed(["./goals"], {"AIRA_GOAL": "cheap"})
        self.assertRegex(outcome.stderr, r"\Aaira: AIRA_GOAL=cheap is not valid: .*under 150 W.*\n\Z")
        self.assertEqual(windows(outcome.trace), [])

    def test_a_goal_that_cannot_be_met_gets_one_warning(self):
        for goal, figure in [("fastest under 0.5 W", r"W \(estimated\)"), ("least energy within 1 us", r"s a call")]:
            outcome = self.succeed(["aira", "run", "--goal", goal, "--", "./goals"], self.variables)
            self.assertRegex(outcome.stderr, rf"\Aaira: the goal .* cannot be met: .*goals.c:16 .* {figure}.*\n\Z")

    def test_a_component_is_held_to_the_goal_too(self):
        self.build(self.write("marked.c", MARKED), "marked")
        outcome = self.succeed(["aira", "run", "--goal", "least energy within 1 us", "--", "./marked"], self.variables)
        self.assertRegex(outcome.stderr, r"\Aaira: the goal .* cannot be met: the nearest that nap.* s a call.*\n\Z")
        self.assertEqual(goals(outcome.trace), ["least energy within 1 us"])

    def test_a_goal_in_a_file_can_be_changed_from_outside(self):
        self.write("my goal", "\ufeffleast energy\r\n")
        self.write("loop.c", (INPUTS / "goals.c").read_text().replace("0.6", "600"))
        self.build("loop.c", "loop")
        self.start(["aira", "run", "--goal=@my goal", "--", "./loop"], self.variables)
        trace = self.folder / "trace.jsonl"
        self.wait_until(lambda: trace.exists() and '"goal":"least energy"' in trace.read_text(), "the first is read")
        self.write("my goal", "edp\n")
        self.wait_until(lambda: '"goal":"edp"' in trace.read_text(), "the second is read")

    def test_sensors_that_answer_make_the_figures_measured(self):
        self.write("powercap/intel-rapl:0/name", "package-0\n")
        self.write("powercap/intel-rapl:0/max_energy_range_uj", "262143328850\n")
        counter = self.write("powercap/intel-rapl:0/energy_uj", "0\n")
        done = threading.Event()

        def count():
            while not done.wait(0.01):
                self.write("next", f"{int(time.monotonic() * 40e6) % 262143328850}\n").replace(counter)

        counting = threading.Thread(target=count)
        counting.start()
        self.addCleanup(counting.join)
        self.addCleanup(done.set)
        (self.folder / "libnvidia-ml.so.1").symlink_to(self.tree / "tests/unit/daemon/libfake_nvml.so")
        self.wait_until(lambda: counter.read_text() != "0\n", "the counter runs")
        variables = self.variables | {"AIRA_DEVICE": "emu", "LD_LIBRARY_PATH": str(self.folder)}
        trace = self.succeed(["./goals", "least energy", "least energy", "least energy"], variables).trace
        for event in (windows(trace)[-1], trace.launches()[-1]):
            self.assertEqual((event["cpu_watts_are"], event["gpu_watts_are"]), ("measured", "measured"))
        self.assertEqual(windows(trace)[-1]["gpu_watts"], 71.5)
