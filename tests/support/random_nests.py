#!/usr/bin/env python3
"""Prints a differential test made of random loop nests and clauses.

Each iteration of a worksharing loop owns one row of `out` and writes no other, so there is no data race and the plain
compiler's answer is the only right one. Within its row an iteration does as it likes: an inner loop may read what an
earlier turn wrote, directly or through `alias`, which points into `out` in some calls and elsewhere in others. Rows
lie one after another, or in columns, or behind a table of pointers. All arithmetic is unsigned, so nothing overflows or
rounds.
"""

import math
import random
from dataclasses import dataclass

import random_cases

WIDTH = 48  # of a row
MARGIN = 4  # columns at each end of a row, which only an offset or a shifted alias reaches
MOST_ROWS = 4096
INPUTS = 1021

PROLOGUE = f"""\
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {{ CELLS = {MOST_ROWS} * {WIDTH} }};
static unsigned in[{INPUTS}], bins[8], *cells, *spare;
static volatile int zero;

static unsigned mix(unsigned a, unsigned b) {{ return (a ^ b >> 3) * 2654435761u + b; }}

static unsigned** rows_of(unsigned* first, unsigned* second) {{
    static unsigned* table[2 * {MOST_ROWS}];
    for (int i = 0; i < {MOST_ROWS}; i++) table[i] = first + i * {WIDTH}, table[{MOST_ROWS} + i] = second + i * {WIDTH};
    return table;
}}

static void show(const char* name, int used) {{
    unsigned hash = 0;
    for (int i = 0; i < used + {WIDTH}; i++) hash = mix(hash, cells[i]);
    for (int i = 0; i < 8; i++) hash = mix(hash, bins[i]);
    printf("%s %x\\n", name, hash);
}}
"""
SETUP = f"""\
    cells = calloc(CELLS + {WIDTH}, sizeof *cells);
    spare = calloc(CELLS, sizeof *spare);
    for (int i = 0; i < {INPUTS}; i++) in[i] = mix(i, 77);
    for (int i = 0; i < CELLS; i++) spare[i] = cells[i] = i;
"""
REDUCTIONS = {
    "+": "r += {0};",
    "*": "r *= {0} | 1;",
    "^": "r ^= {0};",
    "|": "r |= 1u << {0} % 61 / 2;",
    "&": "r &= {0} | 0x7ffffff0u;",
    "max": "if ({0} > r) r = {0};",
    "min": "r = {0} < r ? {0} : r;",
    "&&": "r = r && {0} % 97;",
    "||": "r = r || {0} % 97 == 0;",
}


@dataclass
class Loop:
    """One loop of a nest. `position` is an expression that is distinct for each iteration, from 0 to `span` - 1."""

    header: str
    position: str
    span: int
    is_empty: bool


def random_loop(chance: random.Random, counter: str, longest: int) -> Loop:
    """Any canonical form, with bounds that are constant or known only at run time."""
    kind = chance.choice(["int", "int", "long", "unsigned", "size_t", "short"])
    low = chance.randint(10, 20) if kind in ("unsigned", "size_t") else chance.randint(-20, 20)
    span = 0 if chance.random() < 0.04 else chance.randint(1, longest)
    step = chance.choice([1, 1, 1, 2, 3, 7])
    hidden = " + z" if chance.random() < 0.6 else ""

    # GCC 12 skips an `unsigned` loop that counts down under a dynamic schedule, which would make it no reference.
    if chance.random() < 0.6 or kind == "unsigned":
        start, sign = low, "+"
        tests = [f"{counter} < {low + span}{hidden}", f"{counter} <= {low + span - 1}{hidden}"]
        end = low + span
    else:
        start, sign = low + span - 1, "-"
        tests = [f"{counter} >= {low}{hidden}", f"{low - 1}{hidden} < {counter}"]
        end = low - 1
    steps = [f"{counter} {sign}= {step}{hidden}", f"{counter} = {counter} {sign} {step}"]
    if step == 1:
        tests.append(f"{counter} != {end}{hidden}")
        steps = [f"{counter}{sign}{sign}", f"{sign}{sign}{counter}"]
    header = f"for ({kind} {counter} = {start}{hidden}; {chance.choice(tests)}; {chance.choice(steps)})"
    return Loop(header, f"(int)({counter} - {low})" if low >= 0 else f"(int)({counter} + {-low})", span, span == 0)


class Case:
    """One function with one worksharing loop, and the calls of it."""

    def __init__(self, chance: random.Random, name: str) -> None:
        self.chance = chance
        self.name = name
        depth = chance.choice([1, 1, 2, 3])
        self.loops = [random_loop(chance, "abc"[level], (150, 30, 12)[depth - 1]) for level in range(depth)]
        self.collapsed = chance.randint(1, depth)
        self.rows = max(1, math.prod(loop.span for loop in self.loops))
        self.is_jagged = chance.random() < 0.4
        self.has_one_table = self.is_jagged and chance.random() < 0.5
        self.column_stride = 1 if self.is_jagged else chance.choice([1, 1, self.rows])
        self.reduction = chance.choice([*REDUCTIONS, *[""] * 5])
        self.has_lastprivate = chance.random() < 0.3 and not any(loop.is_empty for loop in self.loops)

    def definition(self) -> list[str]:
        """The function."""
        kind = "unsigned**" if self.is_jagged else "unsigned*"
        lines = [
            f"static void {self.name}({kind} out, {kind} alias, int z, unsigned seed) {{",
            f"    unsigned r = {self.chance.choice([0, 1, 5, 0xFFFFFF00])}u, last = 0, t;",
        ]
        clauses = self._clauses()
        marker = "" if any(loop.is_empty for loop in self.loops) else " // OFFLOADS"
        if self.chance.random() < 0.6:
            lines += [f"#pragma omp parallel for {clauses}{marker}", *self._nest()]
        else:
            ending = self.chance.choice(["", " nowait"])
            lines += ["#pragma omp parallel", "    {", f"#pragma omp for {clauses}{ending}{marker}"]
            lines += [*self._nest(), "    }"]
        return [*lines, '    printf("%x %x ", r, last);', f'    show("{self.name}", {self.rows * WIDTH});', "}", ""]

    def calls(self) -> list[str]:
        """With `alias` apart from `out`, then shifted along its rows."""
        aliases = ["spare", f"cells + {self.chance.randint(-2, 2) * self.column_stride}"]
        arguments = [f"cells, {alias}" for alias in aliases]
        if self.is_jagged:
            arguments = [f"rows_of({both}), rows_of({both}) + {MOST_ROWS}" for both in arguments]
        return [f"    {self.name}({both}, zero, {self.chance.getrandbits(16)});" for both in arguments]

    def _clauses(self) -> str:
        schedule = self.chance.choice(["static", "static, 2", "dynamic", "guided"])
        clauses = [
            "private(t)",
            f"collapse({self.collapsed})" * (self.collapsed > 1),
            f"reduction({self.reduction} : r)" * bool(self.reduction),
            "lastprivate(last)" * self.has_lastprivate,
            self.chance.choice(["", "firstprivate(seed)", "firstprivate(out, alias)"]),
            self.chance.choice(["", f"schedule({schedule})"]),
        ]
        self.chance.shuffle(clauses)
        return " ".join(filter(None, clauses))

    def _nest(self) -> list[str]:
        row = self.loops[0].position
        for loop in self.loops[1:]:
            row = f"({row}) * {loop.span} + {loop.position}"
        body = [f"int row = {row};", "t = seed + row;"]
        for _ in range(self.chance.choice([1, 1, 2, 3])):
            parts = [self._inner_loop, self._row_total, self._block_copy, self._lone_statement]
            body += self.chance.choices(parts, [7, 1, 1, 2])[0]()
        if self.reduction:
            body.append(REDUCTIONS[self.reduction].format("mix(t, row)"))
        if self.has_lastprivate:
            body.append("last = t;")
        if self.chance.random() < 0.15:
            body += ["#pragma omp atomic", "bins[row % 8] += t;"]
        headers = [f"    {loop.header}" for loop in self.loops]
        return [*headers, "    {", *(f"        {line}" for line in body), "    }"]

    def _inner_loop(self) -> list[str]:
        end = self.chance.choice([f"{WIDTH - MARGIN}", f"{WIDTH - MARGIN} + z", f"{MARGIN} + row % {WIDTH // 2}"])
        header = self.chance.choice(
            [
                f"for (int j = {MARGIN}; j < {end}; j++) {{",
                f"for (int j = {MARGIN}; j < {end}; j += 2) {{",
                f"for (int j = {end} - 1; j >= {MARGIN}; j--) {{",
            ]
        )
        body = [self._statement("j") for _ in range(self.chance.choice([1, 1, 2]))]
        if self.chance.random() < 0.15:
            body.insert(0, f"if ({self._value('j')} % 16 == 0) {self.chance.choice(['break', 'continue'])};")
        return [header, *(f"    {line}" for line in body), "}"]

    def _lone_statement(self) -> list[str]:
        return [self._statement(self._column())]

    def _row_total(self) -> list[str]:
        """A cell that some trips update, and that is stored to before or after them, or not at all."""
        cell = self._cell("out", self._column())
        value = self._value("j")
        update = self.chance.choice(
            [f"if ({value} % 3) {cell} += {value};", f"if ({value} > {cell}) {cell} = {value};"]
        )
        loop = f"for (int j = {MARGIN}; j < {WIDTH - MARGIN} + z; j++) {update}"
        return self.chance.choice([[f"{cell} = t;", loop], [loop, f"{cell} ^= t;"], [loop]])

    def _block_copy(self) -> list[str]:
        if self.column_stride != 1:
            return []
        to, length = "&" + self._cell("out", self._near(str(MARGIN))), f"({self.chance.randrange(WIDTH // 2)} + z)"
        source = "&" + self._cell(self.chance.choice(["out", "alias"]), self._near(str(MARGIN)))
        calls = [f"memmove({to}, {source}", f"memcpy({to}, in + row % 9", f"memset({to}, t"]
        return [f"{self.chance.choice(calls)}, {length} * {self.chance.choice([4, 4, 2, 3])});"]

    def _statement(self, column: str) -> str:
        scattered = f"{MARGIN} + in[{column}] % 9"
        written = self.chance.choices([column, self._near(column), self._column(), scattered], [6, 2, 1, 1])[0]
        target = "t" if self.chance.random() < 0.2 else self._cell("out", written)
        value = self.chance.choice(["{0}", "{0} * 3 + {1}", "mix({0}, {1})", "{0} % 3 ? {1} : 9"])
        operator = self.chance.choice(["=", "=", "+=", "^="])
        return f"{target} {operator} {value.format(self._value(column), self._value(column))};"

    def _value(self, column: str) -> str:
        return self.chance.choice(
            [
                self._cell("out", column),
                self._cell("out", self._near(column)),
                self._cell("alias", column),
                self._cell("alias", self._near(column)),
                self._cell(self.chance.choice(["out", "alias"]), self._column()),
                f"in[{column}]",
                f"in[(row * 7 + {column}) % {INPUTS}]",
                "seed",
                "t",
            ]
        )

    def _column(self) -> str:
        return str(self.chance.randrange(MARGIN, WIDTH - MARGIN))

    def _near(self, column: str) -> str:
        return f"{column} {self.chance.choice('+-')} {self.chance.randint(1, 2)}"

    def _cell(self, array: str, column: str) -> str:
        if self.has_one_table and array == "alias":
            return f"out[{MOST_ROWS} + row][{column}]"
        if self.is_jagged:
            return f"{array}[row][{column}]"
        if self.column_stride == 1:
            return f"{array}[row * {WIDTH} + {column}]"
        return f"{array}[({column}) * {self.column_stride} + row]"


def random_test(seed: int, count: int) -> str:
    """The same seed gives the same program."""
    cases = random_cases.draw(Case, seed, count)
    return random_cases.program(f"Random loop nests, from seed {seed}.", PROLOGUE, SETUP, cases)


if __name__ == "__main__":
    random_cases.print_test(__doc__, random_test)
