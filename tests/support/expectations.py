"""Reads what a differential test expects from its comments. docs/testing.md lists the directives."""

import re
import shlex
import signal
from dataclasses import dataclass, field
from pathlib import Path

DIRECTIVE = re.compile(r"// ([A-Z][A-Z-]{2,})(?::\s*(.*?))?\s*$")
COPY_BOUND = re.compile(r"(to-device|to-host) (<=|>=) (\d+)([KMG]?)")
UNITS = {"": 1, "K": 1 << 10, "M": 1 << 20, "G": 1 << 30}
KERNEL_DIRECTIVES = ("OFFLOADS", "STAYS", "PLACES", "VARIANT", "FUSES")


class BadTestError(Exception):
    """The test itself is malformed."""


@dataclass
class KernelExpectation:
    """Where the launches of one kernel must run."""

    name: str
    directive: str
    argument: str


@dataclass
class CopyBound:
    """A limit on the bytes that a whole run copies in one direction."""

    to: str
    at_most: bool
    size: int


@dataclass
class Expectations:
    """Everything that one test file says about itself."""

    path: Path
    sources: list[Path] = field(default_factory=list)
    plain_sources: list[Path] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    aira_flags: list[str] = field(default_factory=list)
    arguments: list[str] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)
    other_environments: list[dict[str, str]] = field(default_factory=list)
    status: int = 0
    stderr: list[str] = field(default_factory=list)
    tolerance: float = 0.0
    only: str = ""
    kernels: list[KernelExpectation] = field(default_factory=list)
    copies: list[CopyBound] = field(default_factory=list)


def read_expectations(path: Path) -> Expectations:
    """Parses a test file and the SOURCES that it names."""
    test = Expectations(path, sources=[path])
    for source in test.sources:  # grows as SOURCES lines are met
        for number, line in enumerate(source.read_text(encoding="latin-1").split("\n"), start=1):
            match = DIRECTIVE.search(line)
            if not match or match[1].startswith("NOLINT"):
                continue
            directive, argument = match[1], match[2] or ""
            try:
                if directive in KERNEL_DIRECTIVES:
                    stands_alone = not line[: match.start()].strip()
                    name = f"{source.name}:{number + 1 if stands_alone else number}"
                    test.kernels.append(KernelExpectation(name, directive, argument))
                else:
                    _apply(test, directive, argument)
            except (ValueError, KeyError) as error:
                raise BadTestError(f"{source}:{number}: {directive}: {error}") from error
    return test


def _apply(test: Expectations, directive: str, argument: str) -> None:
    match directive:
        case "SOURCES":
            test.sources += [test.path.parent / word for word in shlex.split(argument)]
        case "PLAIN-SOURCES":
            test.plain_sources += [test.path.parent / word for word in shlex.split(argument)]
        case "FLAGS":
            test.flags += shlex.split(argument)
        case "AIRA-FLAGS":
            test.aira_flags += shlex.split(argument)
        case "ARGS":
            test.arguments += shlex.split(argument)
        case "ENV":
            test.environment |= _assignments(argument)
        case "ALSO-WITH":
            test.other_environments.append(_assignments(argument))
        case "STATUS":
            test.status = -signal.Signals[argument] if argument.startswith("SIG") else int(argument)
        case "STDERR":
            test.stderr.append(argument)
        case "TOLERANCE":
            test.tolerance = float(argument)
        case "ONLY":
            if argument not in ("emu", "gpu"):
                raise ValueError("expected emu or gpu")
            test.only = argument
        case "COPIES":
            test.copies.append(_copy_bound(argument))
        case _:
            raise ValueError("no such directive")


def _assignments(text: str) -> dict[str, str]:
    return dict(word.split("=", 1) for word in shlex.split(text))


def _copy_bound(text: str) -> CopyBound:
    match = COPY_BOUND.fullmatch(text)
    if not match:
        raise ValueError("expected something like 'to-device <= 4M'")
    return CopyBound(match[1].removeprefix("to-"), match[2] == "<=", int(match[3]) * UNITS[match[4]])
