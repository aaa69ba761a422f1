"""Runs one mix: several launchers, each starting its next program as soon as its last has ended.

A mix is measured over a window of time. Stopping when it closes would drop the long jobs, and letting the machine
drain would speed the last ones up. So the launchers go on until every job that started in the window has ended.
"""

import itertools
import math
import os
import random
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from runner.documents import BenchError
from runner.machine import idle_seconds
from runner.process import Process, Variant
from runner.results import Case

from .record import FOREGROUND, Job, Key, Mix
from .workload import Workload


def _shuffles(cases: Sequence[Case], seed: str) -> Iterator[Case]:
    generator = random.Random(seed)
    while True:
        yield from generator.sample(cases, len(cases))


def lists(cases: Sequence[Case], key: Key, seed: int) -> list[Iterator[Case]]:
    """The same for every setup. They begin with one deal of all programs, so that a short window sees each."""
    name = f"{seed} {key.repeat}"
    count = key.launchers + 1
    deck = list(itertools.islice(_shuffles(cases, name), max(len(cases), count)))
    hands = [deck[launcher::count] for launcher in range(count)]
    if key.case == "priority":
        hands[FOREGROUND] = deck[: len(cases)]
    return [itertools.chain(hand, _shuffles(cases, f"{name} {launcher}")) for launcher, hand in enumerate(hands)]


class _Launchers:
    def __init__(self, key: Key, workload: Workload, variant: Variant, seed: int) -> None:
        self._key = key
        self._variant = variant
        self._workload = workload
        self._lists = lists(workload.cases, key, seed)
        self._unseen = set(workload.cases)
        self._running: dict[int, Process] = {}
        self._origin = time.perf_counter()
        self._all_seen_at = math.inf

    def run(self, seconds: float) -> Mix:
        jobs = []
        try:
            for launcher in reversed(range(len(self._lists))):  # The foreground starts on a busy machine.
                self._start(launcher)
            while True:
                jobs.append(self._next_to_end())
                self._start(jobs[-1].launcher)
                window = max(seconds, self._all_seen_at)
                if all(process.start - self._origin > window for process in self._running.values()):
                    return Mix(self._key, window, [job for job in jobs if job.start <= window])
                if jobs[-1].outcome not in ("passed", "timeout"):
                    return Mix(self._key, time.perf_counter() - self._origin, jobs)
        finally:
            for process in self._running.values():
                process.abandon()

    def _start(self, launcher: int) -> None:
        urgent = self._key.case == "priority" and launcher == FOREGROUND
        variant = replace(self._variant, high_priority=urgent)
        process = self._running[launcher] = self._workload.start(next(self._lists[launcher]), variant)
        if self._unseen and (urgent or self._key.case == "regular"):
            self._unseen.discard(process.case)
            if not self._unseen:
                self._all_seen_at = process.start - self._origin

    def _next_to_end(self) -> Job:
        ended = os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT)
        assert ended
        launcher = next((number for number, process in self._running.items() if process.pid == ended.si_pid), None)
        if launcher is None:
            raise BenchError(f"airad ended during the mix under {self._key.setup}")
        process = self._running.pop(launcher)
        run = process.finish()
        if run.outcome not in ("passed", "timeout"):
            print(f"{run.case.program}: {run.outcome}: {run.printed.get('check', '')} {run.errors}", file=sys.stderr)
        return Job(launcher, run.case.program, process.start - self._origin, run.seconds, run.outcome)


def run_mix(key: Key, workload: Workload, variant: Variant, *, seconds: float, seed: int) -> Mix:
    """The window lasts `seconds`, or until every program has started. A broken program ends the mix at once."""
    idle, start = idle_seconds(), time.perf_counter()
    mix = _Launchers(key, workload, variant, seed).run(seconds)
    return replace(mix, idle=(idle_seconds() - idle) / (time.perf_counter() - start))
