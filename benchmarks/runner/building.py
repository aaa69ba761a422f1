"""Makes a folder of benchmark programs that can be copied to another machine.

FOLDER/BUILD/bin/NAME   the programs of one build, and in AIRA's the daemon
FOLDER/BUILD/lib        the libraries they need, beyond those of every Linux system
FOLDER/BUILD/build.json what they are and how they were compiled
FOLDER/bench            this command
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .documents import BenchError, write_document
from .process import KERNEL_CLOCK
from .programs import SOURCES, Program
from .toolchains import MissingToolError, Settings, Toolchain, find_toolchain, output_of

MANIFEST = "build.json"
# AIRA and the baseline must share the OpenMP runtime of the machine they run on.
_SYSTEM_LIBRARY = re.compile(r"lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|gomp|cuda)\.so")


class _Builder:
    def __init__(self, toolchain: Toolchain, settings: Settings, scratch: Path) -> None:
        self._toolchain = toolchain
        self._environment = os.environ | {"AIRA_CC": settings.cc}
        self._cc = settings.cc
        self._scratch = scratch
        self._common = [self._compile(toolchain.compile_c, path) for path in sorted(SOURCES.glob("common/*.c"))]

    def make(self, program: Program, output: Path) -> None:
        toolchain = self._toolchain
        objects = [self._compile(toolchain.compile_c, program.folder / "main.c")]
        objects += [self._compile(toolchain.compile_solver, path) for path in toolchain.solver_sources(program)]
        self._run([*toolchain.link, *objects, *self._common, "-lm", "-o", str(output)])

    def make_kernel_clock(self, output: Path) -> None:
        source = SOURCES / "kernel_clock/kernel_clock.c"
        self._run([self._cc, "-O2", "-shared", "-fPIC", str(source), "-o", str(output)])

    def _compile(self, command: Sequence[str], source: Path) -> str:
        output = str(self._scratch / ("-".join(source.relative_to(SOURCES).parts) + ".o"))
        self._run([*command, "-c", str(source), "-o", output])
        return output

    def _run(self, command: Sequence[str]) -> None:
        result = subprocess.run(command, env=self._environment, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            raise BenchError(f"this failed: {shlex.join(command)}\n{result.stdout}{result.stderr}")
        sys.stderr.write(result.stderr)


def _linked_libraries(program: Path) -> set[Path]:
    found = re.findall(r"=> (/.*) \(0x", output_of(["ldd", str(program)]))
    return {Path(path) for path in found if not _SYSTEM_LIBRARY.match(Path(path).name)}


def _copy_files(files: set[Path], folder: Path) -> None:
    for file in files:
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, folder / file.name)


def _make_build(toolchain: Toolchain, settings: Settings, programs: Sequence[Program], folder: Path, jobs: int) -> None:
    """Replaces `folder` only once everything has compiled."""
    with tempfile.TemporaryDirectory(prefix="bench-", dir=folder.parent) as name:
        draft = Path(name) / "draft"
        (draft / "bin").mkdir(parents=True)
        builder = _Builder(toolchain, settings, Path(name))
        with ThreadPoolExecutor(jobs) as pool:
            list(pool.map(lambda program: builder.make(program, draft / "bin" / program.name), programs))
        for tool in toolchain.tools:
            shutil.copy(tool, draft / "bin")
        libraries = {library for binary in (draft / "bin").iterdir() for library in _linked_libraries(binary)}
        _copy_files(libraries | set(toolchain.loaded_files), draft / "lib")
        builder.make_kernel_clock(draft / KERNEL_CLOCK)
        if toolchain.data_folder:
            shutil.copytree(toolchain.data_folder, draft / "share/aira")
        compiler, *flags = toolchain.compile_solver
        manifest = {
            "command": shlex.join([Path(compiler).name, *flags]),
            "compiler": output_of([compiler, "--version"]),
            "programs": {program.name: program.suite for program in programs},
        }
        write_document(draft / MANIFEST, manifest)
        if (folder / MANIFEST).exists():
            shutil.rmtree(folder)
        draft.rename(folder)


def build(builds: Sequence[str], settings: Settings, programs: Sequence[Program], folder: Path, jobs: int) -> None:
    """Makes these builds anew and leaves the folder's others alone. One whose tools are missing is skipped."""
    if not programs:
        raise BenchError(f"there are no sources in {SOURCES}; build with the repository's benchmarks/bench")
    folder.mkdir(parents=True, exist_ok=True)
    for name in builds:
        try:
            toolchain = find_toolchain(name, settings)
        except MissingToolError as error:
            print(f"{name}: skipped: {error}", flush=True)
            continue
        having = [program for program in programs if toolchain.solver_sources(program)]
        if having:
            _make_build(toolchain, settings, having, folder / name, jobs)
        print(f"{name}: built {len(having)} of {len(programs)} programs", flush=True)
    shutil.copy(SOURCES / "bench", folder)
    for package in ("runner", "sharing"):
        _copy_files(set(SOURCES.glob(f"{package}/*.py")), folder / package)
