"""aira-train, from profiling runs to a model."""

import csv
import json
from xml.etree import ElementTree

from scenario import Scenario

SWEEP = """
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char** argv) {
    double* a = calloc(1 << 14, sizeof *a);
    for (int n = 4; n <= 1 << 14; n *= 2) {
#pragma omp parallel for
        for (int i = 0; i < n; i++)
            a[i] = a[i] * 3 + i;
    }
    printf("%g\\n", a[1]);
    return argc > 1 ? atoi(argv[1]) : 0;
}
"""


class Train(Scenario):
    def profile(self, *arguments):
        return self.attempt(["aira-train", "profile", "--device", self.device, "-o", "p.csv", *arguments])

    def rows(self):
        with (self.folder / "p.csv").open(newline="") as file:
            return list(csv.DictReader(file))

    def test_profiles_become_a_model(self):
        self.write("sweep.c", SWEEP)
        self.succeed(["aira-cc", "-O2", "-fopenmp", "sweep.c", "-o", "my sweep"])
        self.assertEqual(self.profile("--threads", "2,3", "--", "./my sweep").status, 0)
        rows = self.rows()
        self.assertEqual(len(rows), 2 * 12, "the first launch is too short to be timed once")
        self.assertEqual({(row["program"], row["kernel"]) for row in rows}, {("my sweep", "sweep.c:7")})
        self.assertEqual({row["cpu_threads"] for row in rows}, {"2", "3"})
        self.assertTrue(all(float(row["memory_rx"]) >= 8 * float(row["work_items"]) for row in rows))

        self.write("commands", "\ufeff# done already\r\n'./my sweep'\r\n'./my sweep' 3\r\n\r\n'./my sweep' 0\r\n")
        outcome = self.profile("--threads", "2", "--program", "again", "--commands", "commands")
        self.assertEqual(outcome.status, 1)
        self.assertRegex(outcome.stderr, r"already in p.csv\n.*status 3\n.*12 samples\n.*1 of 3 commands failed")
        self.assertEqual(self.rows()[: len(rows)], rows)

        self.succeed(["aira-train", "fit", "p.csv", "-o", "m.model"])
        self.assertIn("always CPU", self.succeed(["aira-train", "evaluate", "p.csv", "--model", "m.model"]).stdout)
        report = json.loads(self.succeed(["aira-train", "evaluate", "p.csv", "--json"]).stdout)
        self.assertEqual((report["programs"], report["folds"]), (2, 2))

        # Real timings this short are mostly noise, so the device is made one that takes 1 ms to start.
        rows = self.rows()
        with (self.folder / "p.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, rows[0].keys())
            writer.writeheader()
            writer.writerows({**row, "gpu_seconds": 1e-3} for row in rows)
        self.succeed(["aira-train", "calibrate", "p.csv", "-o", "here.model"])
        errors = []
        for model in (self.tree / "share/aira/default.model", "here.model"):
            scored = self.succeed(["aira-train", "evaluate", "p.csv", "--model", model, "--json", "--plot", "p.svg"])
            errors.append(json.loads(scored.stdout)["scores"][-1]["gpu_error"])
        self.assertGreater(errors[0], 10)
        self.assertLess(errors[1], 1.5)
        paths = ElementTree.parse(self.folder / "p.svg").iterfind(".//{*}path[@opacity]")
        self.assertEqual([path.get("d").count("M") for path in paths], [len(self.rows())] * 2)

    def test_parts_that_run_at_once_share_a_profile(self):
        self.write("sweep.c", SWEEP)
        self.succeed(["aira-cc", "-O2", "-fopenmp", "sweep.c", "-o", "sweep"])
        commands = [f"./sweep 0 {number}" for number in range(13)]
        self.write("commands", "\n".join(commands))
        common = ["aira-train", "profile", "--device", self.device, "-o", "p.csv", "--commands", "commands"]
        for part in [self.start([*common, "--part", f"{number}/6"]) for number in range(1, 7)]:
            self.assertEqual(part.wait(), 0)
        self.assertCountEqual([row["command"] for row in self.rows()], commands * 12)
        for part in ["0/6", "7/6", "/6", "1", "1/6x"]:
            self.assertIn("K from 1 to N", self.profile("--part", part, "--", "true").stderr)

    def test_commands_that_give_no_samples_are_explained(self):
        self.assertIn("build it with aira-cc", self.profile("--", "true").stderr)
        self.assertIn("more than 0.1 s", self.profile("--timeout", "0.1", "--", "sleep", "60").stderr)
        self.assertEqual(self.rows(), [])

    def test_a_file_that_is_no_profile_is_left_alone(self):
        self.write("p.csv", "my,data\n")
        self.assertIn("not a profile", self.profile("--", "true").stderr)
        self.assertEqual(self.attempt(["aira-train", "fit", "p.csv", "-o", "p.csv"]).status, 1)
        self.assertEqual((self.folder / "p.csv").read_text(), "my,data\n")
