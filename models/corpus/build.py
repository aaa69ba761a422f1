#!/usr/bin/env python3
"""Builds the training corpus with aira-cc, and lists its commands for `aira-train profile` or `profile-flags`.

The corpus is the generated kernels of kernels.py, probe.c and the benchmarks. The commands are relative
to the output folder, which can be copied to the machine that is to be profiled.
"""

import argparse
import itertools
import os
import subprocess
import sys
import textwrap
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from kernels import FAMILIES, Kernel

HERE = Path(__file__).resolve().parent
BENCHMARKS = HERE.parents[1] / "benchmarks"
MAX_ELEMENTS = 1 << 25
MAX_INSTRUCTIONS = 2e9
SIZE_STEP = 7
FLAG_SETS = ("-O3", "-O2", "-O3 -march=x86-64-v3")
"""The programs take turns at these, so that the model sees loops both vectorised and not."""
TUNING_INSTRUCTIONS = 6e6
TUNING_REPEATS = 400
Case = tuple[int, int, int]
"""n, m and the number of launches."""


def sizes(kernel: Kernel) -> Iterator[Case]:
    """From the largest n that the limits allow, down to launches that are all overhead."""
    for m in kernel.widths:
        instructions = kernel.cost * m * (m if kernel.quadratic else 1)
        n = int(min(MAX_ELEMENTS / m, MAX_INSTRUCTIONS / instructions))
        while n >= 8 and n * instructions >= 3000:
            yield n, m, 3 if n * m > 1_000_000 else 7
            n //= SIZE_STEP


def tuning_sizes(kernel: Kernel) -> Iterator[Case]:
    """One size, short enough to launch for every flag set."""
    m = kernel.widths[len(kernel.widths) // 2]
    instructions = kernel.cost * m * (m if kernel.quadratic else 1)
    yield max(int(min(TUNING_INSTRUCTIONS / instructions, (1 << 19) / m)), 16), m, TUNING_REPEATS


def function(name: str, kernel: Kernel) -> str:
    pragma = f"#pragma omp parallel for {kernel.clauses}".rstrip()
    return f"""
#define real {kernel.real}
static double {name}(long n, long m, const struct arrays* arrays) {{
    const real *a = arrays->{kernel.real}s[0], *b = arrays->{kernel.real}s[1];
    real *c = arrays->{kernel.real}s[2], total = 0;
    const int* pick = arrays->pick;
{pragma}
    for (long i = 0; i < n; i++) {{
{textwrap.indent(kernel.body, " " * 8)}
    }}
    return total;
}}
#undef real
"""


def program(kernels: list[Kernel], cases_of: Callable[[Kernel], Iterator[Case]]) -> str:
    functions = "".join(function(f"kernel{index}", kernel) for index, kernel in enumerate(kernels))
    cases = "".join(
        f"    {{kernel{index}, {n}, {m}, {repeats}}},\n"
        for index, kernel in enumerate(kernels)
        for n, m, repeats in cases_of(kernel)
    )
    return (
        f'#include "sweep.h"\n{functions}\nconst struct sweep_case sweep_cases[] = {{\n{cases}    {{0, 0, 0, 0}}}};\n'
    )


def compile_program(compiler: str, output: Path, sources: list[Path], flags: str) -> None:
    print(f"building {output.name}", flush=True)
    subprocess.run([compiler, *flags.split(), "-fopenmp", f"-I{HERE}", *sources, "-o", output, "-lm"], check=True)


def plan(folder: Path, *, tuning: bool) -> Iterator[tuple[Path, list[Path], list[str]]]:
    """Each program, its sources, and the arguments of each of its runs."""
    for family in FAMILIES:
        source = folder / f"{family.__name__}.c"
        source.write_text(program(list(family()), tuning_sizes if tuning else sizes))
        yield source.with_suffix(""), [source, HERE / "sweep.c"], [""]
    if not tuning:
        yield folder / "probe", [HERE / "probe.c"], [""]
    common = sorted(BENCHMARKS.glob("common/*.c"))
    for main in sorted([*BENCHMARKS.glob("rodinia-parboil/*/main.c"), *BENCHMARKS.glob("solvers/*/main.c")]):
        runs = ["small"] if tuning else ["tiny", "small", "medium --steps 4"]
        yield folder / main.parent.name, [*common, *sorted(main.parent.glob("*.c"))], runs


def build(compiler: str, folder: Path, flag_sets: list[str], *, tuning: bool) -> list[str]:
    """Returns the commands that run the programs."""
    programs = list(plan(folder, tuning=tuning))
    flags = itertools.cycle(f"{each} --aira-versions=all" if tuning else each for each in flag_sets)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        jobs = [pool.submit(compile_program, compiler, output, sources, next(flags)) for output, sources, _ in programs]
    for job in jobs:
        job.result()
    return [f"./{output.name} {run}".rstrip() for output, _, runs in programs for run in runs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="where the programs and commands.txt go")
    parser.add_argument("--cc", default=os.fspath(HERE.parents[1] / "build/bin/aira-cc"), help="the aira-cc to use")
    parser.add_argument("--versions", action="store_true", help="with every flag set, for `aira-train profile-flags`")
    parser.add_argument("--flags", action="append", help="write --flags='-a -b'; the programs take turns at several")
    arguments = parser.parse_args()
    flag_sets = arguments.flags or (["-O2"] if arguments.versions else list(FLAG_SETS))
    try:
        arguments.folder.mkdir(parents=True, exist_ok=True)
        commands = build(arguments.cc, arguments.folder, flag_sets, tuning=arguments.versions)
        (arguments.folder / "commands.txt").write_text("".join(f"{command}\n" for command in commands))
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"{parser.prog}: {error}")


if __name__ == "__main__":
    main()
