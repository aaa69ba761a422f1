"""What `bench run` does and reports, with scripts in place of the programs."""

import json
import sys

from scenario import REPOSITORY, Scenario

BENCH = [sys.executable, REPOSITORY / "benchmarks/bench"]


def passing(kernel_seconds):
    lines = [
        "working set: 100 bytes",
        "peak memory: 3145728 bytes",
        f"kernel time: {kernel_seconds} s",
        "check: passed",
    ]
    return "".join(f'echo "{line}"\n' for line in lines)


def rows_under(caption, report):
    table = report.split(caption + "\n\n")[1].split("\n\n")[0]
    header, _, *rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()]
    return {row[0]: dict(zip(header, row, strict=True)) for row in rows}


class Runner(Scenario):
    def install(self, build, **scripts):
        manifest = {"version": 1, "command": "none", "programs": dict.fromkeys(scripts, "suite")}
        self.write(f"made/{build}/build.json", json.dumps(manifest))
        for name, script in scripts.items():
            self.write(f"made/{build}/bin/{name}", "#!/bin/sh\n" + script, executable=True)

    def bench(self, *options, environment=None):
        return self.attempt([*BENCH, "run", "made", "--threads", "8,16", "--repeats", "1", *options], environment)

    def runs(self):
        return json.loads((self.folder / "made/results.json").read_text())["runs"]

    def test_ratios_use_the_best_baseline_and_only_runs_that_passed(self):
        baseline = passing("$OMP_NUM_THREADS")
        self.install("openmp", a=baseline, b=baseline, c=baseline)
        self.install("aira", a=passing(4), b=passing(1), c='echo "check: FAILED"; exit 1')
        self.install("cuda", a=passing(2), b=passing(2), c=passing(2))
        outcome = self.bench()
        self.assertEqual(outcome.status, 1)
        rows = rows_under("Kernel time, seconds:", outcome.stdout)
        self.assertEqual(rows["a"]["aira over openmp"][:4], "2.00")
        self.assertEqual(rows["a"]["aira over cuda"][:4], "0.50")
        self.assertEqual((rows["c"]["aira"], rows["c"]["aira over openmp"]), ("**wrong**", ""))
        self.assertRegex(rows["geometric mean"]["aira over openmp"], r"^4\.00. \(2 of 3\)$")
        self.assertEqual(rows_under("Peak host memory, MiB:", outcome.stdout)["a"]["cuda"], "3")
        self.assertEqual(self.attempt([*BENCH, "report", "made/results.json"]).stdout, outcome.stdout)

    def test_versions_take_turns(self):
        self.install("openmp", a=passing(1))
        self.install("cuda", a=passing(1))
        self.assertEqual(self.bench("--repeats", "2").status, 0)
        order = ["openmp-8", "openmp-16", "cuda"]
        self.assertEqual([run["variant"] for run in self.runs()], order + order[::-1])

    def test_hangs_and_crashes_are_recorded_once(self):
        self.install("cuda", crashes=passing(1) + "kill -9 $$", hangs="exec sleep 600", silent="")
        self.assertEqual(self.bench("--repeats", "3", "--timeout", "2").status, 1)
        self.assertEqual([run["outcome"] for run in self.runs()], ["failed", "timeout", "failed"])

    def test_a_killed_run_keeps_what_it_measured(self):
        self.install("cuda", first=passing(1), second="kill -9 $PPID")
        self.assertEqual(self.bench().status, -9)
        self.assertEqual([run["case"]["program"] for run in self.runs()], ["first"])

    def test_aira_has_no_history_and_none_of_the_users_settings(self):
        self.install("aira", a=passing(1) + 'echo "saw: $AIRA_HISTORY,$AIRA_DEVICE,$OMP_PROC_BIND,$OMP_NUM_THREADS"')
        self.bench(
            "--peers", "aira,aira-cpu", environment={"AIRA_HISTORY": "x", "AIRA_DEVICE": "gpu", "OMP_PROC_BIND": "true"}
        )
        self.assertEqual([run["printed"]["saw"] for run in self.runs()], ["off,,,16", "off,cpu,,16"])

    def test_a_second_run_has_the_history_of_exactly_one_run(self):
        count = 'if [ "$AIRA_HISTORY" != off ]; then echo >>"$AIRA_HISTORY"; echo "runs: $(wc -l <"$AIRA_HISTORY")"; fi'
        self.install("aira", a=passing(1) + count)
        self.bench("--peers", "aira-again", "--repeats", "2")
        self.assertEqual([run["printed"]["runs"] for run in self.runs()], ["2", "2"])

    def test_first_and_second_runs_are_set_against_the_better_forced_device(self):
        self.install("aira", a=passing(1), b=passing(1))
        self.bench("--peers", "aira,aira-again,aira-cpu,aira-gpu")
        record = json.loads((self.folder / "made/results.json").read_text())
        for run, seconds in zip(record["runs"], [3, 2.2, 8, 2, 1.1, 1.2, 1, 9], strict=True):
            run["seconds"] = seconds
        self.write("set.json", json.dumps(record))
        report = self.succeed([*BENCH, "report", "set.json"]).stdout
        rows = rows_under("Whole process, over the better forced device:", report)
        self.assertEqual([row["better"] for row in rows.values()], ["aira-gpu", "aira-cpu", ""])
        self.assertEqual((rows["worst"]["first run"][:4], rows["worst"]["second run"][:4]), ("1.50", "1.20"))

    def test_a_traced_run_is_summarised_but_not_timed(self):
        launch = {"event": "launch", "device": "gpu", "seconds": 0.25}
        events = [launch, launch, {"event": "copy", "to": "device", "bytes": 150}]
        trace = self.write("events", "".join(json.dumps(event) + "\n" for event in events))
        self.install(
            "aira", a=f'if [ "$AIRA_TRACE" ]; then cp "{trace}" "$AIRA_TRACE"\n{passing(9)}else\n{passing(1)}fi'
        )
        report = self.bench("--trace").stdout
        self.assertEqual(rows_under("Kernel time, seconds:", report)["a"]["aira"], "1.000")
        self.assertRegex(report, r"\| a \| aira \| 2 gpu \| 0\.500 \| 1\.50. \|")

    def test_a_long_run_need_not_be_repeated(self):
        self.install("cuda", a="echo ran >>seen\n" + passing(1))
        for limit, runs in [("1e-9", 1), ("1000", 4)]:
            self.assertEqual(self.bench("--repeats", "3", "--once-over", limit).status, 0)
            self.assertEqual(len((self.folder / "seen").read_text().split()), runs)

    def test_kernels_are_timed_in_a_run_of_their_own(self):
        for build, seconds in [("aira", 0.5), ("cuda", 0.4)]:
            clocked = f'{passing(9)}echo "device kernels: {seconds} s"'
            self.install(
                build, a=f'if [ "$CUDA_INJECTION64_PATH" ]; then {clocked}\nelse\n{passing(1)}fi', b=passing(1)
            )
        report = self.bench("--peers", "aira-gpu,cuda", "--kernels").stdout
        self.assertEqual(rows_under("Kernel time, seconds:", report)["a"]["cuda"], "1.000")
        ratios = {
            name: row["aira-gpu over cuda"] for name, row in rows_under("Kernels alone, seconds:", report).items()
        }
        self.assertEqual([ratios["a"][:4], ratios["b"], ratios["geometric mean"][-8:]], ["0.80", "", "(1 of 2)"])

    def test_bad_input_is_named(self):
        self.install("cuda", a=passing(1))
        self.write("old.json", '{"version": 0}')
        self.write("cut.json", '{"version": 1, "ru')
        for arguments, message in [
            (["run", "made", "--programs", "b"], "no program or suite is called 'b'"),
            (["run", "made", "--sizes", "huge"], "'huge' is not one of"),
            (["run", "made", "-o", "out.md"], "must end in .json"),
            (["run", "empty"], "holds nothing to run"),
            (["report", "old.json"], "not in version 1"),
            (["report", "cut.json"], "is not JSON"),
            (["report", "made/cuda/build.json"], "holds no results"),
        ]:
            with self.subTest(arguments):
                outcome = self.attempt([*BENCH, *arguments])
                self.assertEqual(outcome.status, 2)
                self.assertIn(message, outcome.stderr)
