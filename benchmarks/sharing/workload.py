"""The programs that a sweep's launchers run."""

import math
import re
import statistics
import subprocess
from collections.abc import Sequence

from runner.documents import BenchError
from runner.process import Process, Variant, environment_of
from runner.results import Case


def _steps(case: Case, variant: Variant) -> int:
    """A program says what it will do before it starts."""
    command = ["stdbuf", "--output=L", str(variant.folder / "bin" / case.program), case.size]
    with subprocess.Popen(command, env=environment_of(variant), stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        said = re.search(r"steps (\d+)", process.stdout.readline())
        process.kill()
    if not said:
        raise BenchError(f"{case.program} does not say how many steps it takes, so it cannot be shortened")
    return int(said[1])


class Workload:
    """Starts programs with their steps divided by `shorten`. That keeps the length of their regions."""

    def __init__(self, cases: Sequence[Case], plain: Variant, shorten: int, timeout: float) -> None:
        self.cases = cases
        self._timeout = timeout
        self._arguments = {
            case: ["--steps", str(math.ceil(_steps(case, plain) / shorten))] if shorten > 1 else [] for case in cases
        }

    def start(self, case: Case, variant: Variant) -> Process:
        """The caller must finish or abandon it."""
        return Process(case, variant, self._timeout, self._arguments[case])

    def seconds_alone(self, variant: Variant, runs: int) -> dict[str, float]:
        """Each program's median time with nothing beside it."""
        return {
            case.program: statistics.median(self._seconds(case, variant) for _ in range(runs)) for case in self.cases
        }

    def _seconds(self, case: Case, variant: Variant) -> float:
        run = self.start(case, variant).finish()
        if run.outcome != "passed":
            raise BenchError(f"{variant.name}'s {case.program} does not pass alone: {run.outcome} {run.errors}".strip())
        return run.seconds
