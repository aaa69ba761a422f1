"""--aira-versions: the same answers from every version, and a choice among them that persists."""

import json
import re
import subprocess
from pathlib import Path

import differential
from expectations import read_expectations
from random_nests import random_test
from scenario import Scenario

HERE = Path(__file__).parent
KERNELS = HERE / "inputs/kernels.c"
EAGER = {"AIRA_DEVICE": "cpu", "AIRA_EXPLORE": "1"}
SUM = """
#include <stdio.h>
double a[1 << 15], b[1 << 15];
int main(void) {
    for (int launch = 0; launch < 300; launch++) {
#pragma omp parallel for
        for (int i = 0; i < 1 << 15; i++)
            a[i] = a[i] * 0.3 + b[i] + i;
    }
    printf("%a\\n", a[77]);
}
"""


def variants(trace, kernel):
    return {launch["variant"].split()[0] for launch in trace.launches(kernel)}


def trials(trace):
    return [event for event in trace.events if event["event"] == "trial"]


class Versions(Scenario):
    def build(self, source, *flags):
        self.succeed(["cc", "-O2", "-fopenmp", source, "-o", "plain"])
        return self.succeed(["aira-cc", "-O2", "-fopenmp", "-Wall", "-Werror", *flags, source, "-o", "ours"])

    def agree(self, *arguments, **variables):
        outcome = self.succeed(["./ours", *arguments], EAGER | variables)
        self.assertEqual((outcome.stdout, outcome.stderr), (self.succeed(["./plain", *arguments]).stdout, ""))
        return outcome.trace

    def test_every_version_agrees_and_restrict_is_used_only_where_it_holds(self):
        self.build(KERNELS, "--aira-versions=6")
        trace = self.agree()
        self.assertTrue(any("restrict" in name for name in variants(trace, "kernels.c:9")))
        self.assertIn("original", variants(trace, "kernels.c:9"))
        self.assertNotIn("restrict", trace.launches("kernels.c:9")[-1]["variant"])
        self.assertGreater(len(variants(trace, "kernels.c:28")), 1)
        self.assertNotIn("original", variants(trace, "kernels.c:28"))

        parts = trace.launches("kernels.c:44")
        self.assertGreater(len(variants(trace, "kernels.c:44")), 1)
        self.assertEqual(sum(part["iterations"] for part in parts), 20001)

        self.assertFalse(any("restrict" in name for name in variants(self.agree("overlapping"), "kernels.c:9")))
        for variables in ({"OMP_NUM_THREADS": "1"}, {"AIRA_DEVICE": "auto"}, {"AIRA_DEVICE": f"cpu+{self.device}"}):
            self.agree(**variables)
        stack = subprocess.run(["readelf", "-lW", self.folder / "ours"], capture_output=True, text=True, check=True)
        self.assertRegex(stack.stdout, r"GNU_STACK.* RW ")

    def test_sums_over_rows_are_vectorised_and_load_nothing_for_an_empty_row(self):
        self.build(HERE / "inputs/sums.c", "--aira-versions=4")
        self.assertGreater(len(variants(self.agree(), "sums.c:15")), 1)
        packed = re.compile(r"\b(v?mulps|vfmadd\d+ps)\b")
        self.assertNotRegex(self.succeed(["objdump", "-d", "plain"]).stdout, packed)
        self.assertRegex(self.succeed(["objdump", "-d", "ours"]).stdout, packed)

    def test_other_tests_agree_with_versions_too(self):
        names = ("loops/canonical_forms.c", "clauses/data_sharing.c", "regions/several_loops.c", "cxx/classes.cpp")
        for path in [*(HERE.parent / name for name in names), self.write("nests.c", random_test(3, 8))]:
            with self.subTest(path.name):
                self.assertEqual(differential.check_versions(read_expectations(path), self.tree, self.folder), [])

    def test_strict_versions_round_as_the_original_does(self):
        self.build(self.write("sum.c", SUM), "--aira-versions", "--aira-strict")
        used = variants(self.agree(), "sum.c:6")
        self.assertGreater(len(used), 1)
        self.assertFalse(any("fma" in name for name in used))

    def test_tuning_ahead_leaves_nothing_to_try_and_damage_gets_one_warning(self):
        self.build(self.write("sum.c", SUM), "--aira-versions")
        history = {"AIRA_HISTORY": str(self.folder / "history")}
        self.assertRegex(
            self.succeed(["aira-train", "tune", "--", "./ours"], history).stderr, r"\d+ trials in \d+ runs\n"
        )
        self.assertEqual(trials(self.succeed(["./ours"], history | EAGER).trace), [])

        (record,) = (self.folder / "history").glob("*.tuning")
        record.write_text(record.read_text().replace("best", "bset"))
        outcome = self.succeed(["./ours"], history | EAGER)
        self.assertRegex(outcome.stderr, r"\Aaira: AIRA_HISTORY: .*checksum.*set aside.*\n\Z")
        self.assertTrue(trials(outcome.trace))

    def test_tuning_ahead_remembers_a_kernel_that_takes_next_to_no_time(self):
        self.build(self.write("sum.c", SUM.replace("1 << 15", "1 << 7")), "--aira-versions")
        variables = {"AIRA_HISTORY": str(self.folder / "history"), "OMP_NUM_THREADS": "1"}
        self.assertRegex(self.succeed(["aira-train", "tune", "--", "./ours"], variables).stderr, r"trials in 2 runs\n")
        self.assertEqual(trials(self.succeed(["./ours"], variables | EAGER).trace), [])

    def test_tuning_ahead_runs_nothing_if_the_findings_could_not_be_kept(self):
        for history, cause in (("off", "is off"), (str(self.write("file", "") / "history"), "Not a directory")):
            outcome = self.attempt(["aira-train", "tune", "--", "touch", "ran"], {"AIRA_HISTORY": history})
            self.assertRegex(outcome.stderr, f"AIRA_HISTORY.*{cause}")
            self.assertNotEqual(outcome.status, 0)
            self.assertFalse((self.folder / "ran").exists())

    def test_flag_profiles_become_a_model_that_the_compiler_obeys(self):
        self.build(self.write("sum.c", SUM), "--aira-versions=all")
        self.assertIn(
            "--aira-versions=all", self.attempt(["aira-train", "profile-flags", "-o", "f.csv", "--", "./plain"]).stderr
        )
        (self.folder / "again").hardlink_to(self.folder / "ours")
        self.write("commands", "./ours\n./again\n./ours\n")
        outcome = self.succeed(["aira-train", "profile-flags", "-o", "f.csv", "--commands", "commands"])
        self.assertRegex(outcome.stderr, r"1 samples\n.*1 samples\n.*already in")
        report = json.loads(self.succeed(["aira-train", "evaluate-flags", "f.csv", "--json"]).stdout)
        self.assertTrue(1 <= report["random"] <= report["exhaustive"] >= report["model"], report)

        self.succeed(["aira-train", "fit-flags", "f.csv", "-o", "f.model"])
        compile_with = ["aira-cc", "-O2", "-fopenmp", "--aira-versions", "--aira-verbose", "-c", "sum.c"]
        self.assertIn("sum.c:6 has the versions", self.succeed(compile_with, {"AIRA_FLAG_MODEL": "f.model"}).stderr)
        self.assertIn("no versions are built: f.csv", self.succeed(compile_with, {"AIRA_FLAG_MODEL": "f.csv"}).stderr)

    def notes(self, source, *flags):
        command = ["aira-cc", "-O2", "-fopenmp", "--aira-verbose", *flags, "-c", self.write("sum.c", source)]
        return self.succeed(command).stderr

    def test_large_loops_get_fewer_versions_unless_a_number_is_given(self):
        def count(source, flag):
            return re.search(r"has the versions original(.*)", self.notes(source, flag))[1].count(",")

        large = SUM.replace("+ i;", "+ i * 0.5" * 500 + ";")
        self.assertGreaterEqual(count(SUM, "--aira-versions"), 4)
        self.assertEqual(count(large, "--aira-versions"), 2)
        self.assertGreaterEqual(count(large, "--aira-versions=3"), 3)
        huge = SUM.replace("a[i] = a[i] * 0.3 + b[i] + i;", "{" + "a[i] = b[i];" * 2000 + "}")
        self.assertIn("has one version: it would take too long", self.notes(huge, "--aira-versions"))

    def test_no_version_is_spent_on_restrict_where_no_launch_could_use_it(self):
        loop = "void f(float{} a, float* b) {{\n#pragma omp parallel for\nfor (int i = 0; i < 99; i++) a{}[i] += *b; }}"
        self.assertIn("restrict", self.notes(loop.format("*", ""), "--aira-versions=8"))
        self.assertNotIn("restrict", self.notes(loop.format("**", "[i]"), "--aira-versions=8"))

    def test_versions_with_the_same_code_are_kept_once(self):
        self.notes(SUM.replace("a[i] * 0.3 + b[i] + i", "0"), "--aira-versions=12")
        entries = re.findall(rb" (\d+) as (\d+)", (self.folder / "sum.o").read_bytes())
        kept = {code.decode() for _, code in entries}
        self.assertLess(len(kept), len(entries))
        self.assertEqual(set(re.findall(r"aira_v\d+_(\d+)_", self.succeed(["nm", "sum.o"]).stdout)), kept)

    def test_a_warning_is_given_once_and_the_versions_stay(self):
        self.write("sum.c", SUM.replace("+ i;", "+ i + (1 << 40 > 0);"))
        self.succeed(["cc", "-O2", "-fopenmp", "sum.c", "-o", "plain"])
        outcome = self.succeed(
            ["aira-cc", "-O2", "-fopenmp", "--aira-versions=1", "--aira-strict", "sum.c", "-o", "ours"]
        )
        self.assertEqual(outcome.stderr.count("warning:"), 1)
        self.assertGreater(len(variants(self.agree(), "sum.c:6")), 1)

    def test_a_conditional_that_crosses_a_body_costs_only_that_loop_its_versions(self):
        crossing = """
void other(double* x) {
#if 0
    for (int i = 0; i < 8; i++) {
#else
#pragma omp parallel for
    for (int i = 0; i < 9; i++) {
#endif
        x[i] = i;
    }
}
"""
        notes = self.notes(SUM + crossing, "--aira-versions")
        self.assertIn("has one version: an #if crosses", notes)
        self.assertIn("aira_v", self.succeed(["nm", "sum.o"]).stdout)

    def test_what_cannot_have_versions_says_so_and_still_compiles(self):
        self.write("sum.c", SUM)
        outcome = self.succeed(["aira-cc", "-fopenmp", "--aira-versions", "sum.c"])
        self.assertIn("-O1 or higher", outcome.stderr)
        self.assertNotIn("variant", self.succeed(["./a.out"]).trace.launches()[0])
        self.assertIn("from 1 to 192", self.attempt(["aira-cc", "--aira-versions=0", "-c", "sum.c"]).stderr)
