#!/usr/bin/env python3
"""Builds the training corpus with aira-cc, and lists its commands for `aira-train profile --commands`.

The corpus is the generated kernels of kernels.py, probe.c and the benchmarks. The commands are relative
to the output folder, which can be copied to the machine that is to be profiled.
"""

import argparse
import itertools
import os
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

from kernels import FAMILIES, Kernel

HERE = Path(__file__).resolve().parent
BENCHMARKS = HERE.parents[1] / "benchmarks"
MAX_ELEMENTS = 1 << 25
MAX_INSTRUCTIONS = 2e9
SIZE_STEP = 7
FLAG_SETS = ("-O3", "-O2", "-O3 -march=x86-64-v3")
"""The programs take turns at these, so that the model sees loops both vectorised and not."""


def sizes(kernel: Kernel) -> Iterator[tuple[int, int]]:
    """From the largest n that the limits allow, down to launches that are all overhead."""
    for m in kernel.widths:
        instructions = kernel.cost * m * (m if kernel.quadratic else 1)
        n = int(min(MAX_ELEMENTS / m, MAX_INSTRUCTIONS / instructions))
        while n >= 8 and n * instructions >= 3000:
            yield n, m
            n //= SIZE_STEP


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


def program(kernels: list[Kernel]) -> str:
    functions = "".join(function(f"kernel{index}", kernel) for index, kernel in enumerate(kernels))
    cases = "".join(
        f"    {{kernel{index}, {n}, {m}}},\n" for index, kernel in enumerate(kernels) for n, m in sizes(kernel)
    )
    return f'#include "sweep.h"\n{functions}\nconst struct sweep_case sweep_cases[] = {{\n{cases}    {{0, 0, 0}}}};\n'


def compile_program(compiler: str, output: Path, sources: list[Path], flags: str) -> None:
    print(f"building {output.name}", flush=True)
    subprocess.run([compiler, *flags.split(), "-fopenmp", f"-I{HERE}", *sources, "-o", output, "-lm"], check=True)


def build(compiler: str, folder: Path) -> Iterator[str]:
    """Builds each program, and yields the commands that run it."""
    flags = itertools.cycle(FLAG_SETS)
    for family in FAMILIES:
        source = folder / f"{family.__name__}.c"
        source.write_text(program(list(family())))
        compile_program(compiler, source.with_suffix(""), [source, HERE / "sweep.c"], next(flags))
        yield f"./{source.stem}"

    compile_program(compiler, folder / "probe", [HERE / "probe.c"], "-O3")
    yield "./probe"

    common = sorted(BENCHMARKS.glob("common/*.c"))
    for main in sorted([*BENCHMARKS.glob("rodinia-parboil/*/main.c"), *BENCHMARKS.glob("solvers/*/main.c")]):
        compile_program(compiler, folder / main.parent.name, [*common, *sorted(main.parent.glob("*.c"))], next(flags))
        yield from (f"./{main.parent.name} {size}" for size in ("tiny", "small", "medium --steps 4"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="where the programs and commands.txt go")
    parser.add_argument("--cc", default=os.fspath(HERE.parents[1] / "build/bin/aira-cc"), help="the aira-cc to use")
    arguments = parser.parse_args()
    try:
        arguments.folder.mkdir(parents=True, exist_ok=True)
        commands = list(build(arguments.cc, arguments.folder))
        (arguments.folder / "commands.txt").write_text("".join(f"{command}\n" for command in commands))
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"{parser.prog}: {error}")


if __name__ == "__main__":
    main()
