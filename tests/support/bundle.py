#!/usr/bin/env python3
"""Builds the differential tests on one machine, and runs them on another that has a GPU but no Clang."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import differential
from expectations import read_expectations
from run_tests import SUPPORT, find_tests, is_for, run_all

LAUNCHER = '#!/bin/sh\nexec python3 "$(dirname "$0")/support/bundle.py" run "$@"\n'


def _programs_of(path: Path, bundle: Path) -> Path:
    return bundle / "programs" / path.parent.name / path.name


def _add_test(path: Path, tree: Path, bundle: Path) -> list[str]:
    test = read_expectations(path)
    programs = _programs_of(path, bundle)
    programs.mkdir(parents=True, exist_ok=True)
    differential.build(test, tree, programs)
    for source in test.sources:  # their comments are the expectations
        copy = bundle / "tests" / path.parent.name / os.path.relpath(source, path.parent)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, copy)
    return []


def _make(options: argparse.Namespace) -> int:
    tree, bundle = options.tree.resolve(), options.output.resolve()
    shutil.copytree(SUPPORT, bundle / "support", ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True)
    if (tree / "share").is_dir():
        shutil.copytree(tree / "share", bundle / "share", dirs_exist_ok=True)
    (bundle / "lib").mkdir(exist_ok=True)
    for library in (tree / "lib").glob("libaira.so*"):
        subprocess.run(["strip", "-o", bundle / "lib" / library.name, library], check=True)
    (bundle / "run").write_text(LAUNCHER, encoding="utf-8")
    (bundle / "run").chmod(0o755)
    tests = [path for path in find_tests(options.paths) if path.suffix != ".py" and is_for(path, "gpu")]
    return run_all(tests, options.j, lambda path: _add_test(path, tree, bundle))


def _run(options: argparse.Namespace) -> int:
    bundle = SUPPORT.parent
    searched = [str(bundle / "lib"), os.environ.get("LD_LIBRARY_PATH", "")]
    os.environ["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, searched))

    def run_one(path: Path) -> list[str]:
        with tempfile.TemporaryDirectory(prefix="aira-") as folder:
            return differential.check(read_expectations(path), options.device, _programs_of(path, bundle), Path(folder))

    tests = [path for path in find_tests([bundle / "tests"]) if options.k in f"{path.parent.name}/{path.name}"]
    return run_all([path for path in tests if is_for(path, options.device)], options.j, run_one)


def main() -> int:
    """The command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    make = commands.add_parser("make", help="build a bundle")
    make.add_argument("paths", nargs="+", type=Path, help="tests, or folders of them")
    make.add_argument("-o", dest="output", type=Path, required=True, metavar="DIR")
    make.add_argument("--tree", type=Path, default=SUPPORT.parents[1] / "build", help="holds bin/aira-cc")
    make.add_argument("-j", type=int, default=1, metavar="JOBS")
    make.set_defaults(action=_make)
    run = commands.add_parser("run", help="run the bundle that this script is in")
    run.add_argument("--device", choices=("emu", "gpu"), default="gpu")
    run.add_argument("-j", type=int, default=4, metavar="JOBS")
    run.add_argument("-k", default="", metavar="TEXT", help="run only the tests whose names contain this")
    run.set_defaults(action=_run)
    options = parser.parse_args()
    return int(options.action(options))


if __name__ == "__main__":
    sys.exit(main())
