"""What a sweep has measured, and the figures that follow from it."""

import statistics
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from runner.documents import BenchError, read_document, write_document

CASES = ("regular", "priority")
FOREGROUND = 0
"""The launcher that the others run beside. In the priority case, its programs have high priority."""

Seconds = Mapping[str, float]
"""For each program."""


@dataclass(frozen=True)
class Job:
    """One process of a mix."""

    launcher: int
    program: str
    start: float
    """From the start of the mix."""
    seconds: float
    outcome: str


@dataclass(frozen=True)
class Key:
    """Names a mix."""

    case: str
    setup: str
    launchers: int
    """Beside the foreground one."""
    repeat: int


@dataclass
class Mix:
    """The jobs that started within one window of time."""

    key: Key
    window: float
    jobs: list[Job]
    idle: float | None = None
    """The part of the cores' time in which nothing ran."""

    @property
    def broken(self) -> bool:
        """Whether a program crashed or gave a wrong answer. Such a mix has no figures."""
        return any(job.outcome not in ("passed", "timeout") for job in self.jobs)

    @property
    def timeouts(self) -> int:
        """These count as if they had finished then, which flatters the mix."""
        return sum(job.outcome == "timeout" for job in self.jobs)

    def progress(self, alone: Seconds) -> list[float]:
        """For each launcher, the seconds of work that it did in a second. A job counts by its part in the window."""
        work = [0.0] * (self.key.launchers + 1)
        for job in self.jobs:
            work[job.launcher] += alone[job.program] * min((self.window - job.start) / job.seconds, 1)
        return [done / self.window for done in work]

    def throughput(self, alone: Seconds) -> float:
        """1 is the rate of running the jobs one after another."""
        return sum(self.progress(alone))

    def fairness(self, alone: Seconds) -> float:
        """Jain's index of the launchers' progress: 1 if all are equal, 1/n if one has the machine."""
        progress = self.progress(alone)
        return sum(progress) ** 2 / (len(progress) * sum(rate**2 for rate in progress))

    def seconds(self) -> Seconds:
        """Each program's mean time; in the priority case, with high priority."""
        jobs = [job for job in self.jobs if self.key.case == "regular" or job.launcher == FOREGROUND]
        programs = sorted({job.program for job in jobs})
        return {name: statistics.fmean(job.seconds for job in jobs if job.program == name) for name in programs}


def mean_ratio(numerators: Seconds, denominators: Seconds) -> float:
    """The geometric mean over the programs."""
    return statistics.geometric_mean(numerators[name] / denominators[name] for name in numerators)


@dataclass
class Record:
    """Everything that `bench share` has measured into one file, in however many pieces."""

    conditions: dict[str, Any]
    """What all pieces must agree on."""
    machine: dict[str, str]
    commands: list[str] = field(default_factory=list)
    alone: dict[str, dict[str, float]] = field(default_factory=dict)
    """For each build, the programs' times on an idle machine."""
    mixes: list[Mix] = field(default_factory=list)

    def save(self, path: Path) -> None:
        """As JSON."""
        write_document(path, asdict(self))

    @classmethod
    def load(cls, path: Path) -> "Record":
        """What `save` wrote."""
        content = read_document(path)
        try:
            mixes = [
                Mix(Key(**mix["key"]), mix["window"], [Job(**job) for job in mix["jobs"]], mix.get("idle"))
                for mix in content.pop("mixes")
            ]
            return cls(**content, mixes=mixes)
        except (KeyError, TypeError) as error:
            raise BenchError(f"{path} holds no results of `bench share`: {error!r}") from None

    def repeats(self, case: str, setup: str, launchers: int) -> dict[int, Mix]:
        """By their numbers."""
        return {mix.key.repeat: mix for mix in self.mixes if mix.key == Key(case, setup, launchers, mix.key.repeat)}
