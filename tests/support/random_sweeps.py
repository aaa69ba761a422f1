#!/usr/bin/env python3
"""Prints a differential test of stencils that go to and fro between two grids, so that their steps can be fused.

The two grids have different borders, or subscripts are clamped in one of several ways. Some calls forbid fusion:
rows touch, the weights are the source, a third grid takes part, the clamps lie elsewhere, or the host steps in.
"""

import random

import random_cases

CELLS = 16000
PROLOGUE = f"""\
// ENV: AIRA_TRACE_WAITS=0
#include <stdio.h>
#include <stdlib.h>

enum {{ CELLS = {CELLS}, MARGIN = 1000 }};
static unsigned long* grids[4];

static void show(const char* name) {{
    unsigned long hash = 0;
    for (int grid = 0; grid < 4; grid++)
        for (int i = 0; i < CELLS + 2 * MARGIN; i++)
            hash = hash * 31 + grids[grid][i], grids[grid][i] = (hash + i) * 0x9e3779b97f4a7c15;
    printf("%s %lx\\n", name, hash);
}}
"""
SETUP = '    for (int grid = 0; grid < 4; grid++) grids[grid] = calloc(CELLS + 2 * MARGIN, 8);\n    show("start");'
# The index before {0} and the one after it, where {1} is the last.
CLAMPS = [
    ("({0} > 0 ? {0} - 1 : {0})", "({0} < {1} ? {0} + 1 : {0})"),
    ("({0} == 0 ? 0 : {0} - 1)", "({0} == {1} ? {1} : {0} + 1)"),
    ("({0} - 1 > 0 ? {0} - 1 : 0)", "({0} + 1 < {1} ? {0} + 1 : {1})"),
    ("({0} - ({0} != 0))", "({0} + ({0} != {1}))"),
]
TYPES = ["unsigned char", "unsigned short", "unsigned", "unsigned", "unsigned long"]


class Case:
    """One stencil with its time loop, and the calls of it."""

    def __init__(self, chance: random.Random, name: str) -> None:
        self.chance = chance
        self.name = name
        self.type = chance.choice(TYPES)
        self.has_rows = chance.random() < 2 / 3
        self.clamps = chance.choice(CLAMPS) if chance.random() < 1 / 2 else None
        self.reach = 1 if self.clamps else chance.choice([1, 1, 2] if self.has_rows else [1, 2, 8])

    def definition(self) -> list[str]:
        """A step, and a function that runs many."""
        first = 0 if self.clamps else self.chance.randint(0, 2)
        columns = f"for (int j = {first}; j < {first} + columns; j++)"
        rows = "for (int i = 0; i < rows; i++) " if self.has_rows else ""
        collapse = " collapse(2)" if self.has_rows and self.chance.random() < 1 / 4 else ""
        places = self.chance.sample(self._places(), self.chance.randint(2, 3))
        terms = [f"in[{self._cell(*place)}] * {self.chance.randrange(3, 99, 2)}u" for place in places]
        others = [
            "step",
            "j",
            f"weights[{self._cell(0, 0)} + 1]",
            "weights[j + step]",
            f"(in[{self._cell(0, 0)}] >> 3)",
        ]
        terms += self.chance.sample(others, 2)
        grids = f"const {self.type}* in, {self.type}* out, const {self.type}* weights"
        grid = f"({self.type}*)(grids[{{}}] + MARGIN)".format
        return [
            f"static void {self.name}_step({grids}, int rows, int columns, int pitch, int step, int right) {{",
            f"#pragma omp parallel for{collapse} // FUSES",
            f"    {rows}{columns} out[{self._cell(0, 0)}] = {' + '.join(terms)};",
            "}",
            f"static void {self.name}(int rows, int columns, int pitch, int steps, int turns, int weights, int poke,",
            "        int shift) {",
            "    for (int step = 0; step < steps; step++) {",
            f"        {self.name}_step({grid('step % turns')}, {grid('(step + 1) % turns')},",
            f"            {grid('(weights < 0 ? step % 2 : weights)')},",
            "            rows, columns, pitch, step, columns - 1 + shift);",
            f"        if (step == poke) ({grid('step % 2')})[step] += 1;",
            "    }",
            f'    show("{self.name}");',
            "}",
        ]

    def calls(self) -> list[str]:
        """The first can be fused."""
        lines: list[str] = []
        for gap, turns, weights, pokes in [(4, 2, 3, 0), (2, 2, 3, 1), (0, 2, 3, 0), (3, 3, 3, 0), (3, 2, -1, 0)]:
            columns = self.chance.randint(20, 150) if self.has_rows else self.chance.randint(20, CELLS - 100)
            rows = self.chance.randint(3, CELLS // 160 - 4)
            steps = self.chance.randint(16, 40)
            poke = self.chance.randrange(steps) if pokes else -1
            shift = self.chance.choice([-1, 0, 1]) if lines else 0
            arguments = (rows, columns, columns + gap, steps, turns, weights, poke, shift)
            lines.append(f"    {self.name}{arguments};")
        return lines

    def _places(self) -> list[tuple[int, int]]:
        span = range(-self.reach, self.reach + 1)
        return [(row, column) for row in (span if self.has_rows else [0]) for column in span]

    def _cell(self, row: int, column: int) -> str:
        across = self._index("j", column, "right")
        return f"{self._index('i', row, '(rows - 1)')} * pitch + {across}" if self.has_rows else across

    def _index(self, counter: str, distance: int, last: str) -> str:
        if self.clamps and distance:
            return self.clamps[distance > 0].format(counter, last)
        return f"({counter} + {distance})"


def random_test(seed: int, count: int) -> str:
    """The same seed gives the same program."""
    cases = random_cases.draw(Case, seed, count)
    return random_cases.program(f"Random sweeps, from seed {seed}.", PROLOGUE, SETUP, cases)


if __name__ == "__main__":
    random_cases.print_test(__doc__, random_test)
