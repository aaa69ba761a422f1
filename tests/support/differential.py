"""Builds one test with the plain compiler and with AIRA, runs both, and lists how they differ."""

import difflib
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import processes
from expectations import Expectations, KernelExpectation
from processes import Outcome
from traces import Trace

NUMBER = re.compile(r"([-+]?\d+\.\d*(?:[eE][-+]?\d+)?)")
SOURCE_SUFFIXES = (".c", ".cpp")
SHOWN_DIFFERENCES = 40
FUSED_TOLERANCE = 1e-6


def build(test: Expectations, tree: Path, folder: Path) -> None:
    """Leaves the programs `reference` and `program` in `folder`."""
    sources = [source for source in test.sources if source.suffix in SOURCE_SUFFIXES]
    host, wrapper = ("c++", "aira-c++") if test.path.suffix == ".cpp" else ("cc", "aira-cc")
    objects = [folder / f"{source.stem}.o" for source in test.plain_sources]
    for source, output in zip(test.plain_sources, objects, strict=True):
        processes.succeed([host, "-O2", "-fopenmp", "-c", source, "-o", output], folder)

    arguments: processes.Command = ["-O2", "-fopenmp", *sources, *objects, *test.flags, "-lm"]
    plain = processes.succeed([host, *arguments, "-o", "reference"], folder)
    ours = processes.succeed([tree / "bin" / wrapper, *test.aira_flags, *arguments, "-o", "program"], folder)
    if ours.stderr and not plain.stderr:
        raise AssertionError(f"{wrapper} printed what {host} did not:\n{ours.stderr}")


def check(test: Expectations, device: str, programs: Path, folder: Path) -> list[str]:
    """Runs, in `folder`, what `build` left in `programs`. Returns the faults found."""
    environment = {"AIRA_DEVICE": device} | test.environment
    reference = processes.run([programs / "reference", *test.arguments], folder, environment)
    if reference.status != test.status:
        return [f"the plain compiler's program ended with {reference.status}, not {test.status}\n{reference.stderr}"]
    if not reference.stdout and test.status == 0:
        return ["the test prints nothing to compare"]

    outcome = processes.run([programs / "program", *test.arguments], folder, environment)
    faults = [
        *_compare_results(test, reference, outcome),
        *_compare_stderr(test, reference, outcome),
        *_check_trace(test, device, outcome.trace),
    ]
    for changes in [{"AIRA_DEVICE": f"cpu+{device}"}, *test.other_environments]:
        reference = processes.run([programs / "reference", *test.arguments], folder, environment | changes)
        outcome = processes.run([programs / "program", *test.arguments], folder, environment | changes)
        faults += [f"with {changes}: {fault}" for fault in _compare_results(test, reference, outcome)]
    return faults


def check_versions(test: Expectations, tree: Path, folder: Path) -> list[str]:
    """Builds the test with several versions of each kernel, and runs it on the CPU, trying all that it can."""
    test = replace(
        test, aira_flags=[*test.aira_flags, "--aira-versions"], tolerance=max(test.tolerance, FUSED_TOLERANCE)
    )
    build(test, tree, folder)
    faults: list[str] = []
    settings: list[dict[str, str]] = [{}, {"OMP_NUM_THREADS": "3", "AIRA_GOAL": "least energy"}]
    for changes in settings:
        environment = test.environment | {"AIRA_DEVICE": "cpu", "AIRA_EXPLORE": "1"} | changes
        reference = processes.run([folder / "reference", *test.arguments], folder, environment)
        faults += _compare_results(
            test, reference, processes.run([folder / "program", *test.arguments], folder, environment)
        )
    return faults


def same_text(expected: str, actual: str, tolerance: float) -> bool:
    """Whether two texts agree, numbers with a decimal point to within a relative `tolerance`."""
    if expected == actual or tolerance == 0:
        return expected == actual
    left, right = NUMBER.split(expected), NUMBER.split(actual)
    return left[::2] == right[::2] and all(
        math.isclose(float(a), float(b), rel_tol=tolerance) for a, b in zip(left[1::2], right[1::2], strict=True)
    )


def _difference(expected: str, actual: str) -> str:
    lines = difflib.unified_diff(expected.splitlines(), actual.splitlines(), "plain", "aira", n=0, lineterm="")
    return "\n".join(list(lines)[:SHOWN_DIFFERENCES])


def _compare_results(test: Expectations, reference: Outcome, outcome: Outcome) -> Iterator[str]:
    if outcome.status != reference.status:
        yield f"wrong status: {outcome.status}, not {reference.status}"
    if not same_text(reference.stdout, outcome.stdout, test.tolerance):
        yield f"wrong output:\n{_difference(reference.stdout, outcome.stdout)}"


def _compare_stderr(test: Expectations, reference: Outcome, outcome: Outcome) -> Iterator[str]:
    for pattern in test.stderr:
        if not re.search(pattern, outcome.stderr):
            yield f"stderr lacks /{pattern}/:\n{outcome.stderr}"
    # The C library puts the program's name before some messages, such as a failed assertion's.
    expected = re.sub(r"(?m)^reference: ", "program: ", reference.stderr)
    if not test.stderr and outcome.stderr != expected:
        yield f"wrong stderr:\n{_difference(expected, outcome.stderr)}"


def _check_trace(test: Expectations, device: str, trace: Trace) -> Iterator[str]:
    for kernel in test.kernels:
        if not _is_met(kernel, device, trace):
            seen = Counter(f"{launch['device']} ({launch['reason']})" for launch in trace.launches(kernel.name))
            found = "; ".join(f"{count} on {place}" for place, count in seen.items()) or "no launch"
            yield f"{kernel.name}: expected {kernel.directive} {kernel.argument}".rstrip() + f", found {found}"
    for bound in test.copies:
        copied = trace.copied(bound.to)
        if copied > bound.size if bound.at_most else copied < bound.size:
            limit = "at most" if bound.at_most else "at least"
            yield f"{copied} bytes were copied to the {bound.to}; expected {limit} {bound.size}"


def _is_met(kernel: KernelExpectation, device: str, trace: Trace) -> bool:
    devices = trace.devices(kernel.name)
    if kernel.directive == "PLACES":
        return devices == kernel.argument.replace("device", device).split()
    if kernel.directive == "OFFLOADS":
        return set(devices) == {device} and kernel.argument in ("", str(len(devices)))
    if kernel.directive == "FUSES":
        return kernel.name in trace.fused()
    if kernel.directive == "VARIANT":
        variants = [launch.get("variant", "") for launch in trace.launches(kernel.name)]
        return set(devices) == {device} and all(re.search(kernel.argument, variant) for variant in variants)
    reasons = [launch["reason"] for launch in trace.launches(kernel.name)]
    return set(devices) == {"cpu"} and all(re.search(kernel.argument or ".", reason) for reason in reasons)
