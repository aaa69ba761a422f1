"""The record of a measurement, and the figures that tables and plots derive from it."""

import statistics
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from .documents import BenchError, read_document, write_document

BASELINE = "openmp"
SECOND_RUN = "aira-again"


@dataclass(frozen=True)
class Case:
    """A program at one size."""

    suite: str
    program: str
    size: str


@dataclass
class TraceSummary:
    """What AIRA's trace says about a whole run."""

    launches: dict[str, int] = field(default_factory=dict)
    launch_seconds: float = 0
    bytes_copied: int = 0


@dataclass
class Run:
    """One process."""

    case: Case
    variant: str
    """A peer, or for the baseline `openmp-THREADS`."""
    outcome: str
    """`passed`, `wrong` (its check failed), `timeout` or `failed`."""
    seconds: float
    printed: dict[str, str]
    """Its lines of the form `name: value`."""
    errors: str
    trace: TraceSummary | None = None
    """Tracing costs time, so a traced run is in none of the timings."""
    clocked: bool = False
    """So does timing each kernel."""

    def figure(self, name: str) -> float:
        """The number at the start of a printed line."""
        return float(self.printed[name].split()[0])


Metric = Callable[[Run], float]


def whole_process(run: Run) -> float:
    """Seconds from start to exit."""
    return run.seconds


def kernel_time(run: Run) -> float:
    """Seconds of the parallel phase, by the program's own clock, whose last digit is a microsecond."""
    return max(run.figure("kernel time"), 1e-6)


def geometric_mean(ratios: Iterable[float | None]) -> tuple[float | None, int]:
    """Of the ratios that exist, and how many do."""
    present = [ratio for ratio in ratios if ratio is not None]
    return (statistics.geometric_mean(present) if present else None), len(present)


@dataclass
class Results:
    """Everything that one `bench run` measured."""

    command: str
    date: str
    machine: dict[str, str]
    compilers: dict[str, str]
    runs: list[Run] = field(default_factory=list)

    def save(self, path: Path) -> None:
        """As JSON."""
        write_document(path, asdict(self))

    @classmethod
    def load(cls, path: Path) -> "Results":
        """What `save` wrote."""
        content = read_document(path)
        try:
            for run in content["runs"]:
                run["case"] = Case(**run["case"])
                run["trace"] = run["trace"] and TraceSummary(**run["trace"])
            runs = [Run(**run) for run in content.pop("runs")]
            return cls(**content, runs=runs)
        except (KeyError, TypeError) as error:
            raise BenchError(f"{path} holds no results: {error!r}") from None

    def groups(self) -> dict[str, list[Case]]:
        """The cases that share a table: those of one suite and size, under a heading."""
        groups: dict[str, list[Case]] = {}
        for case in dict.fromkeys(run.case for run in self.runs):
            groups.setdefault(f"{case.suite}, {case.size}", []).append(case)
        return groups

    def variants(self, cases: Iterable[Case]) -> list[str]:
        """Those that ran any of the cases, in the order in which they first did."""
        wanted = set(cases)
        return list(dict.fromkeys(run.variant for run in self.runs if run.case in wanted))

    def timed_runs(self, case: Case, variant: str) -> list[Run]:
        """The repeats."""
        return [run for run in self._runs_of(case, variant) if run.trace is None and not run.clocked]

    def device_kernels(self, case: Case, variant: str) -> float | None:
        """Seconds in which the GPU ran kernels, if they were timed."""
        timed = (run for run in self._runs_of(case, variant) if run.outcome == "passed" and run.clocked)
        return next((run.figure("device kernels") for run in timed if "device kernels" in run.printed), None)

    def _runs_of(self, case: Case, variant: str) -> list[Run]:
        return [run for run in self.runs if (run.case, run.variant) == (case, variant)]

    def median(self, case: Case, variant: str, metric: Metric) -> float | None:
        """Nothing unless every repeat passed. The variant `openmp` is the best of the baseline's thread counts."""
        if variant == BASELINE:
            counts = [name for name in self.variants([case]) if name.startswith(f"{BASELINE}-")]
            medians = (self.median(case, name, metric) for name in counts)
            return min((value for value in medians if value is not None), default=None)
        runs = self.timed_runs(case, variant)
        if not runs or any(run.outcome != "passed" for run in runs):
            return None
        return statistics.median(metric(run) for run in runs)

    def speedup(self, case: Case, variant: str, over: str, metric: Metric) -> float | None:
        """How many times faster `variant` is than `over`."""
        ours, theirs = self.median(case, variant, metric), self.median(case, over, metric)
        return None if ours is None or theirs is None else theirs / ours
