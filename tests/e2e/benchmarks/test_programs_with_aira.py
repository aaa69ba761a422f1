"""The benchmark programs pass their checks when aira-cc builds them and their kernels are forced onto a device."""

import json
import sys

from scenario import REPOSITORY, Scenario


class ProgramsWithAira(Scenario):
    def test_tiny_sizes_pass_on_the_device(self):
        bench = [sys.executable, REPOSITORY / "benchmarks/bench", "all", "made", "--peers", f"aira-{self.device}"]
        building = ["--aira-cc", self.tree / "bin/aira-cc", "--cflags=-O1"]
        running = ["--sizes", "tiny", "--repeats", "1", "--trace", "--threads", "4", "--env", "OMP_WAIT_POLICY=passive"]
        self.succeed([*bench, *building, *running])

        runs = json.loads((self.folder / "made/results.json").read_text())["runs"]
        launches = {run["case"]["program"]: run["trace"]["launches"] for run in runs if run["trace"]}
        self.assertCountEqual(launches, [main.parent.name for main in REPOSITORY.glob("benchmarks/*/*/main.c")])
        for solver in ("cg", "jacobi"):
            self.assertEqual(list(launches[solver]), [self.device], solver)
