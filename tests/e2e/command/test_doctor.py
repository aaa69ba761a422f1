"""`aira doctor` finds what has been broken, and says how to fix it."""

import os
import re
import shutil
import socket

from scenario import Scenario

# No GPU is opened, and no compiler has to work, unless a test says so.
QUICK = {"CUDA_VISIBLE_DEVICES": "", "AIRA_CC": "false"}


class Doctor(Scenario):
    def findings(self, environment=None, command="aira"):
        outcome = self.attempt([command, "doctor"], environment)
        found = re.findall(r"^(ok|note|BROKEN) +(\S+) +(.*(?:\n +fix: .*)?)", outcome.stdout, re.MULTILINE)
        for verdict, _, text in found:
            self.assertEqual("fix: " in text, verdict != "ok", text)
        self.assertEqual(outcome.status, int(any(verdict == "BROKEN" for verdict, _, _ in found)))
        return {subject: f"{verdict}: {text}" for verdict, subject, text in found}

    def test_a_sound_installation(self):
        self.start(["airad", "--cores", "3"])
        self.wait_until(lambda: self.attempt(["aira", "status"]).status == 0, "airad answers")
        findings = self.findings({"AIRA_HISTORY": "new/folder", "CUDA_VISIBLE_DEVICES": ""})
        self.assertEqual([text for text in findings.values() if text.startswith("BROKEN")], [])
        for subject in ["runtime", "libraries", "history", "daemon", "compiler"]:
            self.assertRegex(findings[subject], "^ok")
        self.assertIn("policy auto, 3 cores", findings["daemon"])
        self.assertRegex(findings.get("GPU", findings["driver"]), "^note")

    def test_bad_settings(self):
        self.write("bad.model", "aira-model 1\n")
        settings = {"AIRA_MODEL": "bad.model", "AIRA_DEVICE": "tpu", "AIRA_HISTORY": "bad.model/history"}
        findings = self.findings(QUICK | settings)
        self.assertRegex(findings["model"], "^BROKEN: bad.model")
        self.assertRegex(findings["variables"], "^BROKEN: .*AIRA_DEVICE")
        self.assertRegex(findings["history"], "^BROKEN: .*Not a directory")
        self.assertRegex(findings["compiler"], "(?s)^BROKEN: .*AIRA_CC")
        self.assertRegex(findings["daemon"], "^note: none runs")

    def test_a_task_that_is_bound_to_one_core(self):
        bound = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
        self.assertNotIn("team of one", self.attempt([*bound, "aira", "doctor"], QUICK).stdout)
        said = self.attempt([*bound, "env", "-u", "OMP_NUM_THREADS", "aira", "doctor"], QUICK).stdout
        self.assertRegex(said, "note +cores .*team of one.*\n.*--cpus-per-task")

    def test_a_dead_daemon(self):
        with socket.socket(socket.AF_UNIX) as stale:
            stale.bind(str(self.folder / "airad.sock"))
        self.assertRegex(self.findings(QUICK)["daemon"], "(?s)^BROKEN: .*refused.*Restart")

    def test_an_installation_with_parts_missing(self):
        (self.folder / "part/bin").mkdir(parents=True)
        for name in ["aira", "aira-cc"]:
            shutil.copy(self.tree / "bin" / name, self.folder / "part/bin")
        findings = self.findings({"CUDA_VISIBLE_DEVICES": ""}, "part/bin/aira")
        self.assertRegex(findings["runtime"], "^BROKEN: .*libaira.so.0: No such file")
        self.assertRegex(findings["libraries"], "^note: 0 wrappers")
        self.assertRegex(findings["model"], "^note: .*roofline")
        self.assertRegex(findings["compiler"], "^BROKEN: .*built without AIRA")

    def test_an_old_driver(self):
        self.write("driver.c", "int cuInit(unsigned flags) { return 0; }")
        self.succeed(["cc", "-shared", "-fPIC", "driver.c", "-o", "libcuda.so.1"])
        self.assertIn("too old", self.findings(QUICK | {"LD_LIBRARY_PATH": str(self.folder)})["driver"])
