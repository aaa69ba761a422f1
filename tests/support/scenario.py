"""The base class of tests that take several steps: a daemon and its clients, a training run, a build system."""

import os
import shutil
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable, Mapping
from pathlib import Path

import processes
from processes import Command, Outcome

Environment = Mapping[str, str] | None
REPOSITORY = Path(__file__).resolve().parents[2]


class Scenario(unittest.TestCase):
    """Each test gets an empty folder, in which its commands run with AIRA's tools first on PATH."""

    def setUp(self) -> None:
        self.tree = Path(os.environ["AIRA_TEST_TREE"])
        self.device = os.environ["AIRA_TEST_DEVICE"]
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="aira-")))

    def write(self, name: str, content: str | bytes, *, executable: bool = False) -> Path:
        """Makes a file, and the folders above it."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        if executable:
            path.chmod(0o755)
        return path

    def attempt(self, command: Command, environment: Environment = None, stdin: str = "") -> Outcome:
        """Runs a command that may fail."""
        return processes.run(command, self.folder, self._with_tools(environment), stdin)

    def succeed(self, command: Command, environment: Environment = None, stdin: str = "") -> Outcome:
        """Runs a command that must end with status 0."""
        return processes.succeed(command, self.folder, self._with_tools(environment), stdin)

    def start(self, command: Command, environment: Environment = None) -> subprocess.Popen[str]:
        """Starts a command in the background. It is killed when the test ends."""
        process = processes.start(command, self.folder, self._with_tools(environment))
        self.addCleanup(processes.stop, process)
        return process

    def wait_until(self, condition: Callable[[], object], what: str) -> None:
        """Polls, with a limit so generous that only a hang reaches it."""
        deadline = time.monotonic() + processes.TIMEOUT_SECONDS / 4
        while not condition():
            self.assertLess(time.monotonic(), deadline, f"gave up waiting until {what}")
            time.sleep(0.02)

    def clang_with_openmp(self) -> str:
        """A Debian system holds one version of libomp, which need not be that of the Clang that AIRA is built on."""
        source = "#include <omp.h>\nint main(void) { return omp_get_level(); }\n"
        for clang in filter(shutil.which, ("clang-19", "clang")):
            if self.attempt([clang, "-fopenmp", "-x", "c", "-", "-o", "/dev/null"], stdin=source).status == 0:
                return clang
        self.skipTest("no Clang here has an OpenMP library")

    def _with_tools(self, environment: Environment) -> dict[str, str]:
        return {"PATH": f"{self.tree / 'bin'}{os.pathsep}{os.environ['PATH']}", **(environment or {})}
