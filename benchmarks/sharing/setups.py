"""The ways of sharing a machine that are compared."""

import contextlib
import json
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from runner.documents import BenchError
from runner.process import Variant, environment_of


@dataclass(frozen=True)
class Setup:
    """A build, its variables, and the daemon's policy if there is a daemon."""

    build: str = "aira"
    policy: str | None = None
    environment: Mapping[str, str] = field(default_factory=dict)
    cases: tuple[str, ...] = ("regular",)
    """With no high-priority program, the priority policies would only repeat `static` and `share`."""
    needs_gpu: bool = False


_BOTH = ("regular", "priority")
SETUPS = {
    "auto": Setup(policy="auto", cases=_BOTH),
    "auto-cpu": Setup(policy="auto", environment={"AIRA_DEVICE": "cpu"}, needs_gpu=True),  # Or it is `auto` again.
    "passive": Setup(build="openmp", environment={"OMP_WAIT_POLICY": "passive"}),
    "all-gpu": Setup(environment={"AIRA_DEVICE": "gpu"}, needs_gpu=True),
    "static": Setup(policy="static", cases=_BOTH),
    "share": Setup(policy="share"),
    "select": Setup(policy="select"),
    "share+select": Setup(policy="share+select"),
    "naive": Setup(policy="naive", cases=("priority",)),
    "priority": Setup(policy="priority", cases=("priority",)),
    "priority+share": Setup(policy="priority+share", cases=("priority",)),
    "openmp": Setup(build="openmp"),
}


def _await_listening(daemon: subprocess.Popen[str]) -> None:
    assert daemon.stderr
    said = ""
    for line in daemon.stderr:
        with contextlib.suppress(ValueError):
            if json.loads(line)["event"] == "listening":
                return
        said += line
    raise BenchError(f"airad did not start: {said.strip()}")


@contextlib.contextmanager
def prepared(name: str, folder: Path, environment: Mapping[str, str]) -> Iterator[Variant]:
    """What to run the programs with. A daemon of their own runs for as long as this lasts."""
    setup = SETUPS[name]
    variant = Variant(name, folder / setup.build, {**setup.environment, **environment})
    if setup.policy is None:
        yield variant
        return
    with tempfile.TemporaryDirectory(prefix="bench-") as scratch:
        socket = str(Path(scratch) / "airad.sock")
        command = [str(variant.folder / "bin/airad"), "--socket", socket, "--policy", setup.policy]
        with subprocess.Popen(command, env=environment_of(variant), stderr=subprocess.PIPE, text=True) as daemon:
            try:
                _await_listening(daemon)
                yield variant.having(AIRA_SOCKET=socket)
            finally:
                daemon.kill()
