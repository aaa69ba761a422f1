"""Runs the mixes that a record still lacks, for as long as the budget lasts."""

import shlex
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from runner.building import MANIFEST
from runner.documents import BenchError, read_document
from runner.machine import describe_machine
from runner.process import Variant
from runner.programs import Program, select
from runner.results import Case

from .mixing import run_mix
from .record import Key, Record
from .setups import SETUPS, prepared
from .workload import Workload

BUILDS = ("openmp", "aira")
_RUNS_ALONE = {"openmp": 1, "aira": 3}
"""Plain OpenMP's times are only weights, the same for every setup."""


@dataclass(frozen=True)
class Plan:
    """What the user chooses about a sweep."""

    programs: Sequence[str]
    size: str
    shorten: int
    seconds: float
    seed: int
    timeout: float
    environment: Mapping[str, str]
    # The rest may differ between the pieces of one record.
    setups: Sequence[str]
    launchers: Sequence[int]
    cases: Sequence[str]
    repeats: int
    budget: float


def _cases(folder: Path, plan: Plan) -> list[Case]:
    for build in BUILDS:
        if not (folder / build / MANIFEST).exists():
            raise BenchError(f"{folder} has no {build} build; `bench build` makes it")
    built = [read_document(folder / build / MANIFEST)["programs"].items() for build in BUILDS]
    both = [Program(suite, name) for name, suite in built[0] if (name, suite) in built[1]]
    return [Case(program.suite, program.name, plan.size) for program in select(both, plan.programs)]


def _open_record(path: Path, cases: Sequence[Case], plan: Plan) -> Record:
    """Mixes are compared with each other, so one file never holds those of different conditions."""
    conditions = {
        name: getattr(plan, name) for name in ("size", "shorten", "seconds", "seed", "timeout", "environment")
    }
    fresh = Record({"programs": [case.program for case in cases], **conditions}, describe_machine())
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        return fresh
    record = Record.load(path)
    before = {**record.conditions, "cpu": record.machine["cpu"], "gpu": record.machine["gpu"]}
    for name, value in {**fresh.conditions, "cpu": fresh.machine["cpu"], "gpu": fresh.machine["gpu"]}.items():
        if before.get(name) != value:
            raise BenchError(f"{path} was measured with {name} {before.get(name)}, not {value}; choose another with -o")
    return record


def _keys(plan: Plan, has_gpu: bool) -> Iterator[Key]:
    """Setups take turns, in an order that reverses each repeat, so that a drifting machine favours none."""
    setups = [name for name in plan.setups if has_gpu or not SETUPS[name].needs_gpu]
    if skipped := [name for name in plan.setups if name not in setups]:
        print(f"{', '.join(skipped)}: skipped: there is no GPU", file=sys.stderr)
    for repeat in range(plan.repeats):
        for case in plan.cases:
            for launchers in plan.launchers if case == "regular" else [max(plan.launchers)]:
                yield from (Key(case, name, launchers, repeat) for name in setups if case in SETUPS[name].cases)
        setups.reverse()


def measure(folder: Path, plan: Plan, path: Path) -> Record:
    """Rewrites the record at `path` after every mix. At least one is run, however small the budget."""
    deadline = time.monotonic() + plan.budget
    cases = _cases(folder, plan)
    record = _open_record(path, cases, plan)
    workload = Workload(cases, Variant("openmp", folder / "openmp", {}), plan.shorten, plan.timeout)
    done = {mix.key for mix in record.mixes}
    keys = [key for key in _keys(plan, record.machine["gpu"] != "none") if key not in done]
    if keys and (command := shlex.join(["bench", *sys.argv[1:]])) not in record.commands:
        record.commands.append(command)

    for number, key in enumerate(keys, 1):
        for build in BUILDS if key.case == "priority" else BUILDS[:1]:
            if build not in record.alone:
                variant = Variant(build, folder / build, plan.environment)
                record.alone[build] = workload.seconds_alone(variant, _RUNS_ALONE[build])
        with prepared(key.setup, folder, plan.environment) as variant:
            mix = run_mix(key, workload, variant, seconds=plan.seconds, seed=plan.seed)
        record.mixes.append(mix)
        record.save(path)
        result = "broken" if mix.broken else f"throughput {mix.throughput(record.alone['openmp']):.2f}"
        print(f"[{number}/{len(keys)}] {key.case}, {key.launchers} launchers, {key.setup}: {result}", file=sys.stderr)
        if number < len(keys) and time.monotonic() >= deadline:
            print(f"The budget is spent; run it again for the other {len(keys) - number} mixes.", file=sys.stderr)
            break
    return record
