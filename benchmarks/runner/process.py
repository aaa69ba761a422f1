"""Runs and times one benchmark process."""

import json
import os
import re
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .results import Case, Run, TraceSummary

_KEPT_ERROR_CHARACTERS = 2000


@dataclass(frozen=True)
class Variant:
    """A build, with the environment to run it in."""

    name: str
    folder: Path
    environment: Mapping[str, str]


def _environment(variant: Variant, scratch: Path) -> dict[str, str]:
    """None of the user's OpenMP or AIRA settings, no history and no daemon."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("AIRA_", "OMP_", "GOMP_"))}
    libraries = os.pathsep.join(filter(None, [str(variant.folder / "lib"), os.environ.get("LD_LIBRARY_PATH")]))
    isolation = {"AIRA_HISTORY": "off", "AIRA_SOCKET": str(scratch / "no-daemon"), "LD_LIBRARY_PATH": libraries}
    return inherited | isolation | dict(variant.environment)


def _timed(command: Sequence[str], environment: Mapping[str, str], scratch: Path, timeout: float) -> tuple[int, float]:
    """The exit status and the seconds taken. A timer ends the process, since waiting with a timeout polls coarsely."""
    with (scratch / "stdout").open("wb") as stdout, (scratch / "stderr").open("wb") as stderr:
        start = time.perf_counter()
        process = subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr)
        timer = threading.Timer(timeout, process.kill)
        timer.start()
        try:
            return process.wait(), time.perf_counter() - start
        finally:
            timer.cancel()
            process.kill()


def _summarise(trace: Path) -> TraceSummary:
    summary = TraceSummary()
    if not trace.exists():
        return summary
    with trace.open(encoding="utf-8") as lines:
        for event in map(json.loads, lines):
            if event["event"] == "launch":
                summary.launches[event["device"]] = summary.launches.get(event["device"], 0) + 1
                summary.launch_seconds += event["seconds"]
            elif event["event"] == "copy":
                summary.bytes_copied += event["bytes"]
    return summary


def run_once(case: Case, variant: Variant, timeout: float, *, traced: bool = False) -> Run:
    """A run has passed only if the program says so and also exits with status 0."""
    with tempfile.TemporaryDirectory(prefix="bench-") as name:
        scratch = Path(name)
        environment = _environment(variant, scratch) | ({"AIRA_TRACE": str(scratch / "trace")} if traced else {})
        status, seconds = _timed([str(variant.folder / "bin" / case.program), case.size], environment, scratch, timeout)
        stdout, stderr = ((scratch / file).read_text("utf-8", errors="replace") for file in ("stdout", "stderr"))
        printed = dict(re.findall(r"^([\w -]+): (.*)$", stdout, re.MULTILINE))
        verdict = printed.get("check", "")
        if verdict.startswith("FAILED"):
            outcome = "wrong"
        elif status == 0 and verdict.startswith("passed"):
            outcome = "passed"
        elif seconds >= timeout:
            outcome = "timeout"
        else:
            outcome = "failed"
            stderr += f"ended with status {status}\n"
        trace = _summarise(scratch / "trace") if traced and outcome == "passed" else None
    return Run(case, variant.name, outcome, seconds, printed, stderr[-_KEPT_ERROR_CHARACTERS:], trace)
