"""Finds the benchmark programs: every folder SUITE/NAME that holds a main.c."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from .documents import BenchError

SOURCES = Path(__file__).resolve().parents[1]
SIZES = ("tiny", "small", "medium", "large")


@dataclass(frozen=True, order=True)
class Program:
    """Names are unique across suites."""

    suite: str
    name: str

    @property
    def folder(self) -> Path:
        """Where its sources are."""
        return SOURCES / self.suite / self.name


def find_programs() -> list[Program]:
    """All that have sources here."""
    return sorted(Program(main.parents[1].name, main.parent.name) for main in SOURCES.glob("*/*/main.c"))


def select(programs: Iterable[Program], words: Sequence[str]) -> list[Program]:
    """Those that a word names, itself or by its suite. No words select all."""
    known = sorted(programs)
    names = {word for program in known for word in (program.suite, program.name)}
    for word in words:
        if word not in names:
            raise BenchError(f"no program or suite is called '{word}'; there are: {', '.join(sorted(names))}")
    return [program for program in known if not words or program.suite in words or program.name in words]
