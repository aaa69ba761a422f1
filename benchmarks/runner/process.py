"""Runs and times one benchmark process."""

import json
import os
import re
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from .results import Case, Run, TraceSummary

KERNEL_CLOCK = "kernel_clock.so"
_KEPT_ERROR_CHARACTERS = 2000
_CLEAN_UP_SECONDS = 0.2


@dataclass(frozen=True)
class Variant:
    """A build, with the environment to run it in."""

    name: str
    folder: Path
    environment: Mapping[str, str]
    second_run: bool = False
    """It is timed with the history that one earlier run has left."""
    high_priority: bool = False

    def having(self, **variables: str) -> "Variant":
        """The same with more variables."""
        return replace(self, environment={**self.environment, **variables})


def environment_of(variant: Variant) -> dict[str, str]:
    """None of the user's OpenMP or AIRA settings, no history and no daemon, unless the variant sets them."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("AIRA_", "OMP_", "GOMP_"))}
    libraries = os.pathsep.join(filter(None, [str(variant.folder / "lib"), os.environ.get("LD_LIBRARY_PATH")]))
    isolation = {"AIRA_HISTORY": "off", "AIRA_SOCKET": "off", "LD_LIBRARY_PATH": libraries}
    return inherited | isolation | dict(variant.environment)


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


class Process:
    """A benchmark that has been started. A timer ends it, since waiting with a timeout polls coarsely."""

    def __init__(self, case: Case, variant: Variant, timeout: float, arguments: Sequence[str] = ()) -> None:
        self.case = case
        self._variant = variant
        self._timeout = timeout
        self._stdout, self._stderr = (open(os.memfd_create(name), "w+b") for name in ("out", "err"))  # noqa: SIM115
        command = [str(variant.folder / "bin" / case.program), case.size, *arguments]
        if variant.high_priority:
            command = [str(variant.folder / "bin/aira"), "run", "--no-wrap", "--priority", "high", "--", *command]
        environment = environment_of(variant)
        self.start = time.perf_counter()
        self._process = subprocess.Popen(
            command, env=environment, stdin=subprocess.DEVNULL, stdout=self._stdout, stderr=self._stderr
        )
        self.pid = self._process.pid
        self._timer = threading.Timer(timeout, os.kill, (self.pid, signal.SIGKILL))
        self._timer.start()

    def finish(self) -> Run:
        """Waits for it. It has passed only if it says so and also exits with status 0."""
        try:
            os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOWAIT)
            seconds = time.perf_counter() - self.start
            stdout, stderr = map(_contents, (self._stdout, self._stderr))
        finally:
            self.abandon()
        printed = dict(re.findall(r"^([\w -]+): (.*)$", stdout, re.MULTILINE))
        verdict = printed.get("check", "")
        if verdict.startswith("FAILED"):
            outcome = "wrong"
        elif self._process.returncode == 0 and verdict.startswith("passed"):
            outcome = "passed"
        elif seconds >= self._timeout:
            outcome = "timeout"
        else:
            outcome = "failed"
            stderr += f"ended with status {self._process.returncode}\n"
        return Run(self.case, self._variant.name, outcome, seconds, printed, stderr[-_KEPT_ERROR_CHARACTERS:])

    def abandon(self) -> None:
        """Ends it if need be. Only this reaps it, so the timer can never signal another process with its id."""
        self._timer.cancel()
        self._timer.join()
        self._process.kill()
        self._process.wait()
        self._stdout.close()
        self._stderr.close()


def _contents(file: BinaryIO) -> str:
    file.seek(0)
    return file.read().decode("utf-8", errors="replace")


def _await_idle_gpu() -> None:
    """AIRA's programs end before the driver has cleaned up after them, which must not slow the next one."""
    if Path("/dev/nvidiactl").exists():
        time.sleep(_CLEAN_UP_SECONDS)


def run_once(case: Case, variant: Variant, timeout: float, *, traced: bool = False) -> Run:
    """One process, after the one that a second run needs before it."""
    with tempfile.TemporaryDirectory(prefix="bench-") as name:
        history, trace = Path(name) / "history", Path(name) / "trace"
        if variant.second_run:
            variant = variant.having(AIRA_HISTORY=str(history))
            if (first := Process(case, variant, timeout).finish()).outcome != "passed":
                return first
            _await_idle_gpu()
        run = Process(case, variant.having(AIRA_TRACE=str(trace)) if traced else variant, timeout).finish()
        if variant.name.startswith("aira") and variant.name != "aira-cpu":
            _await_idle_gpu()
        if traced and run.outcome == "passed":
            run.trace = _summarise(trace)
        return run


def run_clocked(case: Case, variant: Variant, timeout: float) -> Run:
    """One process whose kernels the GPU's profiler times."""
    clock = str(variant.folder.resolve() / KERNEL_CLOCK)
    return replace(run_once(case, variant.having(CUDA_INJECTION64_PATH=clock), timeout), clocked=True)
