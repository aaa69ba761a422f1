#!/usr/bin/env python3
"""Runs end-to-end tests: differential ones (*.c, *.cpp) and scenarios (test_*.py). See docs/testing.md."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import differential
from expectations import BadTestError, read_expectations

SUPPORT = Path(__file__).resolve().parent
SKIPPED = 77  # the status that ctest is told to expect


def find_tests(paths: Sequence[Path]) -> list[Path]:
    """Expands folders. What lies under a folder named `inputs` belongs to other tests."""
    found = []
    for path in paths:
        if path.is_dir():
            files = (file for pattern in ("*.c", "*.cpp", "test_*.py") for file in path.rglob(pattern))
            found += sorted(file for file in files if "inputs" not in file.relative_to(path).parts)
        else:
            found.append(path)
    return [path.resolve() for path in found]


def is_for(path: Path, device: str) -> bool:
    """Whether a test applies to a device."""
    return path.suffix == ".py" or read_expectations(path).only in ("", device)


def run_all(tests: Sequence[Path], jobs: int, run_one: Callable[[Path], list[str]]) -> int:
    """Prints a line for each test, with the faults that `run_one` found. Returns the exit status."""

    def faults_of(path: Path) -> list[str]:
        try:
            return run_one(path)
        except (AssertionError, BadTestError, OSError) as error:
            return [str(error)]

    failed = 0
    with ThreadPoolExecutor(jobs) as pool:
        for path, faults in zip(tests, pool.map(faults_of, tests), strict=True):
            print("FAIL" if faults else "ok  ", f"{path.parent.name}/{path.name}", flush=True)
            for fault in faults:
                print("     " + fault.rstrip().replace("\n", "\n     "), flush=True)
            failed += bool(faults)
    print(f"{len(tests) - failed} of {len(tests)} passed")
    return 1 if failed or not tests else 0


def _run_scenario(path: Path, options: argparse.Namespace) -> list[str]:
    environment = os.environ | {
        "AIRA_TEST_TREE": str(options.tree.resolve()),
        "AIRA_TEST_DEVICE": options.device,
        "PYTHONPATH": str(SUPPORT),
    }
    command = [sys.executable, "-m", "unittest", *(["-k", options.k] if options.k else []), path.stem]
    result = subprocess.run(command, cwd=path.parent, env=environment, capture_output=True, text=True, check=False)
    return [result.stdout + result.stderr] if result.returncode else []


def _run_differential(path: Path, options: argparse.Namespace) -> list[str]:
    test = read_expectations(path)
    with tempfile.TemporaryDirectory(prefix="aira-") as name:
        folder = Path(name)
        try:
            if options.versions:
                return differential.check_versions(test, options.tree.resolve(), folder)
            differential.build(test, options.tree.resolve(), folder)
            return differential.check(test, options.device, folder, folder)
        finally:
            if options.keep:
                shutil.copytree(folder, options.keep / path.stem, dirs_exist_ok=True)


def main() -> int:
    """The command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="tests, or folders of them")
    parser.add_argument("--tree", type=Path, default=SUPPORT.parents[1] / "build", help="holds bin/aira-cc")
    parser.add_argument("--device", choices=("emu", "gpu"), default="emu")
    parser.add_argument("--versions", action="store_true", help="check --aira-versions on the CPU instead")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep programs and traces here")
    parser.add_argument("-j", type=int, default=1, metavar="JOBS")
    parser.add_argument("-k", metavar="TEXT", help="in scenarios, run only the tests whose names contain this")
    options = parser.parse_args()
    try:
        found = [path for path in find_tests(options.paths) if path.suffix != ".py" or not options.versions]
        tests = [path for path in found if is_for(path, options.device)]
    except (BadTestError, OSError) as error:
        parser.error(str(error))
    if found and not tests:
        print(f"skipped: not for {options.device}")
        return SKIPPED
    return run_all(
        tests, options.j, lambda path: (_run_scenario if path.suffix == ".py" else _run_differential)(path, options)
    )


if __name__ == "__main__":
    sys.exit(main())
