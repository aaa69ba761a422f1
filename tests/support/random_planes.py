#!/usr/bin/env python3
"""Prints a differential test in which each iteration reworks one plane of a three-dimensional array.

Within its plane an iteration reads neighbours, pivots and mirrored cells. Planes are flat, of a fixed size or jagged.
In some calls the rows of a plane overlap or repeat, or the source is the target.
"""

import random

import random_cases

SIDE = 34
PROLOGUE = f"""\
#include <assert.h>
#include <stdio.h>

enum {{ SIDE = {SIDE}, PLANES = 20 }};
static unsigned cells[2][PLANES][SIDE][SIDE], *rows[2][PLANES][SIDE], **planes[2][PLANES];

static void lay_out(int pitch, int period) {{
    for (int a = 0; a < 2; a++)
        for (int i = 0; i < PLANES; i++) {{
            planes[a][i] = rows[a][i];
            for (int j = 0; j < SIDE; j++) rows[a][i][j] = cells[a][i][0] + j % period * pitch;
        }}
}}

static void show(const char* name, unsigned total, int flag) {{
    unsigned* all = (unsigned*)cells;
    for (unsigned i = 0; i < sizeof cells / sizeof *all; i++) total = total * 31 + (all[i] += i * 2654435761u >> 7);
    printf("%s %x %d\\n", name, total, flag);
}}
"""
# The type of an array, one of its cells, and the array numbered {0}.
LAYOUTS = [
    ("unsigned*** {0}", "{0}[i][{1}][{2}]", "planes[{0}]"),
    ("unsigned*** {0}", "{0}[i][{1}][{2}]", "planes[{0}]"),
    ("unsigned (*{0})[SIDE][SIDE]", "{0}[i][{1}][{2}]", "cells[{0}]"),
    ("unsigned* {0}", "{0}[i * SIDE * SIDE + ({1}) * SIDE + {2}]", "cells[{0}][0][0]"),
    ("unsigned* {0}", "{0}[i * SIDE * SIDE + ({1}) * pitch + {2}]", "cells[{0}][0][0]"),
]


class Case:
    """One function, and the calls of it."""

    def __init__(self, chance: random.Random, name: str) -> None:
        self.chance = chance
        self.name = name
        self.declarator, self.cell, self.array = chance.choice(LAYOUTS)

    def definition(self) -> list[str]:
        """The function."""
        arrays = f"{self.declarator.format('out')}, {self.declarator.format('in')}"
        return [
            f"static void {self.name}({arrays}, int count, int n, int pitch, int pivot) {{",
            "    unsigned total = 0;",
            "    int flag = 2;",
            "#pragma omp parallel for reduction(+ : total) // OFFLOADS",
            "    for (int i = 0; i < count; i++) {",
            *(f"        {self._nest()}" for _ in range(self.chance.choice([1, 1, 1, 2]))),
            "    }",
            f'    show("{self.name}", total, flag);',
            "}",
        ]

    def calls(self) -> list[str]:
        """First with everything apart."""
        lines = []
        for pitch, period, source in [
            (SIDE, SIDE, 1),
            (SIDE, SIDE, 0),
            (self.chance.randint(0, SIDE), SIDE, 1),
            (SIDE, 5, 1),
        ]:
            n = self.chance.randint(12, SIDE - 1)
            sizes = f"{self.chance.choice([3, 20])}, {n}, {pitch}, {self.chance.randrange(n)}"
            arrays = f"{self.array.format(0)}, {self.array.format(source)}"
            lines.append(f"    lay_out({pitch}, {period}), {self.name}({arrays}, {sizes});")
        return lines

    def _nest(self) -> str:
        outer, inner = self.chance.sample(["j", "k"], 2)
        end = self.chance.choice(["n", "n", "SIDE - 1"])
        start = self.chance.choice(["1", "1", "1", outer, "pivot + 1"])
        before = self.chance.choice(["", "", f"kept = {self._read([outer, 'pivot'], [outer, 'pivot'])};"])
        body = " ".join(self._statement() for _ in range(self.chance.choice([1, 1, 2])))
        return (
            f"for (int {outer} = 1; {outer} < {end}; {outer}++) {{ unsigned kept = 1; {before} "
            f"for (int {inner} = {start}; {inner} < {end}; {inner}++) {{ {body} }} }}"
        )

    def _statement(self) -> str:
        rows, columns = ["j", "j", "j", "j - 1", "k", "pivot"], ["k", "k", "k", "k + 1", "j", "pivot"]
        target = self.cell.format("out", *self.chance.choice([("j", "k")] * 5 + [("k", "j"), ("j", "pivot")]))
        value = self._read(rows, columns)
        statements = [
            f"{target} = {target} * 3 + {value} + kept;",
            f"if ({value} % 3) {target} += kept + j;",
            f"total += {value} * k;",
            f"if ({value} % 5000 == 0) flag = 7;",
            "assert(j + k < 100 + pivot);",
        ]
        return self.chance.choices(statements, [6, 3, 1, 1, 1])[0]

    def _read(self, rows: list[str], columns: list[str]) -> str:
        array = self.chance.choice(["in", "in", "out"])
        return self.cell.format(array, self.chance.choice(rows), self.chance.choice(columns))


def random_test(seed: int, count: int) -> str:
    """The same seed gives the same program."""
    cases = random_cases.draw(Case, seed, count)
    return random_cases.program(f"Random planes, from seed {seed}.", PROLOGUE, "", cases)


if __name__ == "__main__":
    random_cases.print_test(__doc__, random_test)
