"""Runs compilers and test programs, apart from the settings, the daemon and the history of whoever runs the tests."""

import os
import shlex
import signal
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from traces import Trace

Command = Sequence[str | Path]
TIMEOUT_SECONDS = 240


@dataclass
class Outcome:
    """What a command did. A negative status is the signal that ended it."""

    status: int
    stdout: str
    stderr: str
    trace: Trace


def isolated_environment(folder: Path) -> dict[str, str]:
    """Four threads that sleep while they wait, no daemon, no history, and temporary files in `folder`."""
    dropped = ("AIRA_", "CCACHE_", "OMP_", "GOMP_")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
    return inherited | {
        "AIRA_HISTORY": "off",
        "AIRA_SOCKET": str(folder / "airad.sock"),
        "AIRA_TRACE": str(folder / "trace.jsonl"),
        "LC_ALL": "C",
        "OMP_NUM_THREADS": "4",
        "OMP_WAIT_POLICY": "passive",
        "TMPDIR": str(folder),
    }


def start(command: Command, folder: Path, environment: Mapping[str, str] | None = None) -> subprocess.Popen[str]:
    """Starts a command in `folder`, in a process group of its own, with pipes for all three streams."""
    return subprocess.Popen(
        [str(word) for word in command],
        cwd=folder,
        env=isolated_environment(folder) | dict(environment or {}),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="surrogateescape",
        start_new_session=True,
    )


def stop(process: subprocess.Popen[str]) -> None:
    """Ends what `start` began, with its children, unless it has ended already."""
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
    process.communicate()


def run(command: Command, folder: Path, environment: Mapping[str, str] | None = None, stdin: str = "") -> Outcome:
    """Runs a command to its end, with a fresh trace."""
    trace = folder / "trace.jsonl"
    trace.unlink(missing_ok=True)
    process = start(command, folder, environment)
    try:
        stdout, stderr = process.communicate(stdin, timeout=TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        stop(process)
        raise AssertionError(f"{_show(command)} still ran after {TIMEOUT_SECONDS} s") from None
    except KeyboardInterrupt:
        stop(process)
        raise
    return Outcome(process.returncode, stdout, stderr, Trace.read(trace))


def succeed(command: Command, folder: Path, environment: Mapping[str, str] | None = None, stdin: str = "") -> Outcome:
    """Like `run`, but a status other than 0 fails the test."""
    outcome = run(command, folder, environment, stdin)
    if outcome.status != 0:
        raise AssertionError(f"{_show(command)} ended with status {outcome.status}\n{outcome.stdout}{outcome.stderr}")
    return outcome


def _show(command: Command) -> str:
    return shlex.join(str(word) for word in command)
