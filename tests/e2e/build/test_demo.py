"""The demonstration runs, and shows a kernel on a device and one that stays."""

import sys

from scenario import REPOSITORY, Scenario


class Demo(Scenario):
    def test_with_few_stars(self):
        shown = self.succeed([sys.executable, REPOSITORY / "examples/demo.py", self.tree, "--stars", "200"]).stdout
        self.assertRegex(shown, r"galaxy\.c:\d+ +cpu .*long double")
        self.assertIn("The answers agree.", shown)
        if "no usable GPU" in shown:
            self.assertRegex(shown, r"galaxy\.c:\d+ +emu ")
