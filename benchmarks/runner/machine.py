"""Describes the machine, so that no figure is kept without its hardware."""

import os
import platform
import re
from pathlib import Path

from .toolchains import output_of


def core_count() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0))


def describe_machine() -> dict[str, str]:
    """One line for each part."""
    model = re.search(r"^model name\s*: (.*)$", Path("/proc/cpuinfo").read_text(encoding="utf-8"), re.MULTILINE)
    gpus = output_of(["nvidia-smi", "--query-gpu=name,memory.total,driver_version", "--format=csv,noheader"])
    return {
        "cpu": f"{model[1] if model else platform.machine()}, {core_count()} cores",
        "gpu": "; ".join(gpus.splitlines()) or "none",
        "system": f"{platform.system()} {platform.release()}, {' '.join(platform.libc_ver())}",
    }


def idle_seconds() -> float:
    """Since the machine started, as a mean over the cores that this process may use."""
    ours = {f"cpu{number}" for number in os.sched_getaffinity(0)}
    rows = (line.split() for line in Path("/proc/stat").read_text(encoding="ascii").splitlines())
    idle_and_waiting = sum(int(row[4]) + int(row[5]) for row in rows if row and row[0] in ours)
    return idle_and_waiting / os.sysconf("SC_CLK_TCK") / len(ours)
