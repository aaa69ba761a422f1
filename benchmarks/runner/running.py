"""Runs the chosen programs, sizes and peers side by side."""

import datetime
import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from .building import MANIFEST
from .documents import BenchError, read_document
from .machine import describe_machine
from .process import Variant, run_clocked, run_once
from .programs import Program, select
from .results import BASELINE, SECOND_RUN, Case, Results, Run
from .toolchains import BUILDS

PEERS = (*BUILDS, SECOND_RUN, "aira-cpu", "aira-gpu", "aira-emu")


@dataclass(frozen=True)
class Plan:
    """What the user chooses about a run."""

    programs: Sequence[str]
    sizes: Sequence[str]
    peers: Sequence[str]
    threads: Sequence[int]
    repeats: int
    timeout: float
    once_over: float
    trace: bool
    kernels: bool
    environment: Mapping[str, str]


def build_of(peer: str) -> str:
    """`aira-DEVICE` is the `aira` build with that device forced, and `aira-again` its second run."""
    return peer.partition("-")[0]


def _variants(peer: str, folder: Path, plan: Plan) -> list[Variant]:
    def variant(name: str, threads: int, **extra: str) -> Variant:
        return Variant(name, folder / build_of(peer), {"OMP_NUM_THREADS": str(threads), **extra, **plan.environment})

    if peer == BASELINE:
        return [variant(f"{peer}-{threads}", threads) for threads in plan.threads]
    if peer == SECOND_RUN:
        return [replace(variant(peer, max(plan.threads)), second_run=True)]
    if device := peer.partition("-")[2]:
        return [variant(peer, max(plan.threads), AIRA_DEVICE=device)]
    return [variant(peer, max(plan.threads))]


def _run_case(case: Case, variants: Sequence[Variant], plan: Plan) -> Iterator[Run]:
    """Variants take turns, in an order that reverses each round, so that a drifting machine favours none of them.
    One that has not passed is not tried again."""
    remaining = list(variants)
    slow = set()
    for _ in range(plan.repeats):
        for variant in [variant for variant in remaining if variant.name not in slow]:
            run = run_once(case, variant, plan.timeout)
            if run.outcome != "passed":
                remaining.remove(variant)
            if run.seconds > plan.once_over:
                slow.add(variant.name)
            yield run
        remaining.reverse()
    for variant in remaining:
        if plan.trace and build_of(variant.name) == "aira":
            yield run_once(case, variant, plan.timeout, traced=True)
        if plan.kernels and variant.name in ("aira-gpu", "cuda"):
            yield run_clocked(case, variant, plan.timeout)


def _announce(run: Run) -> None:
    outcome = "traced" if run.trace else run.outcome + (", clocked" if run.clocked else "")
    print(f"{run.case.program:<13}{run.case.size:<8}{run.variant:<11}{run.seconds:9.3f} s  {outcome}", file=sys.stderr)
    if run.outcome != "passed":
        print((run.printed.get("check", "") + "\n" + run.errors).strip(), file=sys.stderr)


def measure(folder: Path, plan: Plan, record: Path) -> Results:
    """Rewrites `record` after every process, so that a run that is cut short loses nothing."""
    builds = {}
    for name in dict.fromkeys(map(build_of, plan.peers)):
        if (folder / name / MANIFEST).exists():
            builds[name] = read_document(folder / name / MANIFEST)
        else:
            print(f"{name}: skipped: it is not built", file=sys.stderr)
    if not builds:
        raise BenchError(f"{folder} holds nothing to run; `bench build` makes it")

    built = {Program(suite, name) for build in builds.values() for name, suite in build["programs"].items()}
    programs = select(built, plan.programs)
    variants = [variant for peer in plan.peers if build_of(peer) in builds for variant in _variants(peer, folder, plan)]
    results = Results(
        command=shlex.join(["bench", *sys.argv[1:]]),
        date=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        machine=describe_machine(),
        compilers={name: build["command"] for name, build in builds.items()},
    )
    record.parent.mkdir(parents=True, exist_ok=True)
    for size in plan.sizes:
        for program in programs:
            having = [variant for variant in variants if program.name in builds[build_of(variant.name)]["programs"]]
            for run in _run_case(Case(program.suite, program.name, size), having, plan):
                results.runs.append(run)
                results.save(record)
                _announce(run)
    return results
