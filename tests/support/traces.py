"""Reads the file that AIRA_TRACE names."""

import itertools
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Event = dict[str, Any]


@dataclass
class Trace:
    """The events of one run, in order."""

    events: list[Event]

    @classmethod
    def read(cls, path: Path) -> "Trace":
        """A program that never met libaira writes no file, which reads as an empty trace."""
        lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
        return cls([json.loads(line) for line in lines])

    def launches(self, kernel: str | None = None) -> list[Event]:
        """Every launch, or those of the kernel named `file.c:LINE`."""
        found = [event for event in self.events if event["event"] == "launch"]
        return [event for event in found if kernel in (None, event["kernel"])]

    def devices(self, kernel: str | None = None) -> list[str]:
        """Where each launch ran."""
        return [launch["device"] for launch in self.launches(kernel)]

    def fused(self) -> set[str]:
        """The kernels of which several launches have started as one."""
        pairs = itertools.pairwise(event for event in self.events if event["event"] in ("launch", "fusion"))
        return {last["kernel"] for last, event in pairs if (last["event"], event["event"]) == ("launch", "fusion")}

    def copied(self, to: str) -> int:
        """The bytes sent to "device" or to "host"."""
        return sum(event["bytes"] for event in self.events if event["event"] == "copy" and event["to"] == to)
