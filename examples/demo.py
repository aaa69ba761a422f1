"""Builds galaxy.c with the plain compiler and with aira-cc, runs both, and shows where each kernel ran and why."""

import argparse
import contextlib
import json
import math
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().with_name("galaxy.c")
STEPS = 8
STARS_WITHOUT_GPU = 6000
STARS_ON_ONE_CORE = 14000  # a few seconds' work, which is enough to pay for starting a GPU
DAEMON_START_SECONDS = 30


class DemoError(Exception):
    """A step failed."""


@dataclass
class Run:
    """One run of the program."""

    output: str
    seconds: float
    launches: list[dict[str, Any]]


def execute(command: list[str], **variables: str) -> str:
    """Returns the output of a command that must succeed."""
    result = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise DemoError(f"{shlex.join(command)} ended with status {result.returncode}\n{result.stderr}")
    return result.stdout.strip()


def run(program: str, stars: int, device: str) -> Run:
    """Times the whole process."""
    trace = Path("trace.jsonl")
    trace.write_bytes(b"")
    start = time.perf_counter()
    output = execute([program, str(stars), str(STEPS)], AIRA_DEVICE=device, AIRA_TRACE=str(trace))
    seconds = time.perf_counter() - start
    events = [json.loads(line) for line in trace.read_text(encoding="utf-8").splitlines()]
    return Run(output, seconds, [event for event in events if event["event"] == "launch"])


@contextlib.contextmanager
def private_daemon() -> Iterator[None]:
    """Runs airad on the socket that AIRA_SOCKET names."""
    log = Path("airad.log")
    with log.open("w", encoding="utf-8") as output:
        daemon = subprocess.Popen(["airad", "--socket", os.environ["AIRA_SOCKET"]], stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + DAEMON_START_SECONDS
        while subprocess.run(["aira", "status"], capture_output=True, check=False).returncode != 0:
            if daemon.poll() is not None or time.monotonic() > deadline:
                raise DemoError(f"airad did not start\n{log.read_text(encoding='utf-8')}")
            time.sleep(0.05)
        yield
    finally:
        daemon.terminate()
        daemon.wait()


def show(title: str, ours: Run, plain: Run) -> None:
    """Prints a run beside plain OpenMP's, then a row for each kernel and device, with its latest reason."""
    print(f"\n{title}")
    print(f"  plain OpenMP {plain.seconds:6.2f} s   {plain.output}")
    print(f"  AIRA         {ours.seconds:6.2f} s   {ours.output}   ({plain.seconds / ours.seconds:.2f}x the speed)\n")
    rows = defaultdict(list)
    for launch in ours.launches:
        rows[launch["kernel"], launch["device"]].append(launch)
    print(f"  {'kernel':12} {'ran on':7} {'launches':>8} {'seconds':>8}  why")
    for (kernel, device), launches in rows.items():
        seconds = sum(launch["seconds"] for launch in launches)
        print(f"  {kernel:12} {device:7} {len(launches):8} {seconds:8.4f}  {launches[-1]['reason']}")
    if not math.isclose(float(ours.output.split()[-1]), float(plain.output.split()[-1]), rel_tol=1e-7):
        raise DemoError("the two programs disagree")
    if not ours.launches:
        raise DemoError("AIRA launched no kernel; AIRA_VERBOSE=1 makes aira-cc say why")


def demonstrate(stars: int | None) -> None:
    """The whole demonstration, in the current folder."""
    print("\nThe same source and flags, with only the compiler changed:")
    for compiler, program in (("cc", "plain"), ("aira-cc", "galaxy")):
        print(f"  {compiler} -O2 -fopenmp examples/{SOURCE.name} -o {program} -lm", flush=True)
        execute([compiler, "-O2", "-fopenmp", str(SOURCE), "-o", program, "-lm"])

    cores = len(os.sched_getaffinity(0))
    has_gpu = any(launch["device"] == "gpu" for launch in run("./galaxy", 100, "gpu").launches)
    stars = stars or (int(STARS_ON_ONE_CORE * math.sqrt(cores)) if has_gpu else STARS_WITHOUT_GPU)
    plain = run("./plain", stars, "cpu")
    with private_daemon():
        show(f"{stars} stars on {cores} cores, placed by a private airad:", run("./galaxy", stars, "auto"), plain)
        if not has_gpu:
            title = (
                "There is no usable GPU here, so once more on the emulated device (AIRA_DEVICE=emu).\n"
                "It runs the GPU's code and transfers on the CPU: a check of the answers, not a speed-up."
            )
            show(title, run("./galaxy", stars, "emu"), plain)
    print("\nThe answers agree.")


def main() -> int:
    """The command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, help="holds bin/aira-cc")
    parser.add_argument("--stars", type=int, help="by default, a number that suits the machine")
    options = parser.parse_args()
    os.environ["PATH"] = f"{options.tree.resolve() / 'bin'}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory(prefix="aira-demo-") as folder, contextlib.chdir(folder):
        os.environ.update(AIRA_SOCKET=f"{folder}/airad.sock", AIRA_HISTORY="off")
        try:
            demonstrate(options.stars)
        except (DemoError, OSError) as error:
            print(f"demo: {error}", file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
