"""What `bench share` does and reports, with the real daemon and scripts in place of the programs."""

import json
import sys

from test_runner import rows_under

from scenario import REPOSITORY, Scenario

BENCH = [sys.executable, REPOSITORY / "benchmarks/bench"]
POLICY = """$(aira status --json 2>/dev/null | sed -n 's/.*"policy": *"\\([^"]*\\)".*/\\1/p')"""
NOTE = f'echo "$(basename "$(dirname "$(dirname "$0")")"),{POLICY},$OMP_WAIT_POLICY,$AIRA_PRIORITY" >>seen\n'
PASS = 'echo "check: passed"\n'


def mix(setup, jobs, case="regular", window=10):
    fields = ("launcher", "program", "start", "seconds", "outcome")
    key = {"case": case, "setup": setup, "launchers": 1, "repeat": 0}
    return {"key": key, "window": window, "jobs": [dict(zip(fields, (*job, "passed"), strict=False)) for job in jobs]}


class Sharing(Scenario):
    def install(self, **scripts):
        for build in ("openmp", "aira"):
            self.write(f"made/{build}/build.json", json.dumps({"version": 1, "programs": dict.fromkeys(scripts, "s")}))
            for name, script in scripts.items():
                self.write(f"made/{build}/bin/{name}", "#!/bin/sh\n" + script, executable=True)
        for tool in ("aira", "airad"):
            (self.folder / "made/aira/bin" / tool).symlink_to(self.tree / "bin" / tool)

    def share(self, *options):
        return self.attempt(
            [*BENCH, "share", "made", "--programs", "s", "--launchers", "1", "--seconds", "0.01", *options]
        )

    def mixes(self):
        return json.loads((self.folder / "made/sharing.json").read_text())["mixes"]

    def report(self, *mixes):
        alone = {"openmp": {"a": 1, "b": 2}, "aira": {"a": 0.5, "b": 1}}
        machine = {"cpu": "one", "gpu": "none"}
        record = {"version": 1, "conditions": {"programs": ["a", "b"]}, "machine": machine, "alone": alone}
        self.write("r.json", json.dumps({**record, "mixes": mixes}))
        return self.attempt([*BENCH, "report", "r.json"])

    def test_each_setup_has_its_build_daemon_and_variables(self):
        self.install(a=NOTE + PASS)
        outcome = self.share("--setups", "passive,share,priority")
        self.assertEqual(outcome.status, 0, outcome.stderr)
        alone = {"openmp,,,", "aira,,,"}
        mixed = {"openmp,,passive,", "aira,share,,", "aira,priority,,", "aira,priority,,high"}
        self.assertEqual(set((self.folder / "seen").read_text().split()), alone | mixed)

    def test_every_program_runs_and_every_setup_gets_the_same_lists(self):
        self.install(**dict.fromkeys("abcdef", PASS))
        self.share("--setups", "passive,auto", "--repeats", "2")
        for one in self.mixes():
            measured = [job for job in one["jobs"] if one["key"]["case"] == "regular" or job["launcher"] == 0]
            self.assertEqual({job["program"] for job in measured}, set("abcdef"))
        regular = [one for one in self.mixes() if one["key"]["case"] == "regular"]
        self.assertEqual([one["key"]["setup"] for one in regular], ["passive", "auto", "auto", "passive"])
        firsts = [[job["program"] for job in sorted(one["jobs"], key=lambda job: job["start"])][:2] for one in regular]
        self.assertEqual((firsts[0], firsts[2]), (firsts[1], firsts[3]))
        self.assertNotEqual(firsts[0], firsts[2])

    def test_a_sweep_goes_on_where_its_budget_ended_but_only_under_the_same_conditions(self):
        self.install(a=PASS)
        options = ("--setups", "passive,openmp", "--budget", "0.001")
        self.assertIn("the other 1 mixes", self.share(*options).stderr)
        first = self.mixes()
        self.assertIn("with seed 1, not 2", self.share(*options, "--seed", "2").stderr)
        self.share(*options)
        self.assertEqual((self.mixes()[:1], len(self.mixes())), (first, 2))

    def test_a_wrong_answer_leaves_no_figure_and_a_hang_is_marked(self):
        wrong = 'if [ "$OMP_WAIT_POLICY" ]; then echo "check: FAILED"; exit 1; fi\n'
        self.install(a=wrong + 'if [ "$AIRA_SOCKET" != off ]; then exec sleep 600; fi\n' + PASS)
        outcome = self.share("--setups", "passive,share", "--timeout", "2")
        self.assertEqual(outcome.status, 1)
        rows = rows_under("Throughput:", outcome.stdout)
        self.assertEqual((rows["passive"]["1"], rows["share"]["1"][-1]), ("**broken**", "\N{DAGGER}"))

    def test_idle_cores_are_reported(self):
        self.install(a=PASS)
        report = self.share("--setups", "passive").stdout
        idle = self.mixes()[0]["idle"]
        self.assertTrue(0 <= idle < 1.5, idle)  # The kernel counts in hundredths of a second.
        self.assertEqual(
            rows_under("The part of the cores' time that was idle:", report)["passive"]["1"], f"{idle:.2f}"
        )

    def test_programs_can_be_shortened(self):
        self.install(a='echo "$*" >>seen; echo "a: n 9, steps 21, seed 1"\n' + PASS)
        self.share("--setups", "passive", "--shorten", "4")
        self.assertEqual(set((self.folder / "seen").read_text().splitlines()[1:]), {"small --steps 6"})

    def test_the_figures(self):
        # Under static, half of b lies outside the window: the launchers do 1 s of work each, and under auto 1 and 3.
        report = self.report(
            mix("static", [(0, "a", 0, 10), (1, "b", 0, 20)]),
            mix("auto", [(0, "a", 0, 5), (1, "b", 0, 2.5), (1, "a", 5, 5)]),
            mix("auto", [(0, "a", 0, 1), (0, "b", 1, 8), (1, "a", 0, 10)], case="priority"),
        ).stdout
        self.assertEqual([row["1"] for row in rows_under("Throughput:", report).values()], ["0.40", "0.20"])
        self.assertEqual([row["1"] for row in rows_under("Fairness:", report).values()], ["0.80", "1.00"])
        self.assertEqual(rows_under("Speed-up over static:", report)["auto"]["1"][:4], "4.00")
        self.assertEqual(rows_under("Throughput against the baselines:", report)["auto over static"]["1"][:4], "2.00")
        urgent = rows_under("A high-priority program beside 1 launchers:", report)["auto"]
        self.assertEqual(urgent["time over its time alone"], "4.00")

    def test_bad_input_is_named(self):
        self.install(a="exit 3")
        for options, message in [
            (["--setups", "fast"], "'fast' is not one of"),
            (["--budget", "nan"], "not a number of seconds"),
            (["-o", "made/aira/build.json"], "holds no results"),
            ([], "a does not pass alone"),
        ]:
            with self.subTest(options):
                outcome = self.share(*options)
                self.assertEqual(outcome.status, 2)
                self.assertIn(message, outcome.stderr)
