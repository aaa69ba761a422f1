#!/usr/bin/env python3
"""Prints a differential test of loops that divide an array by hand, and work out their bounds in many ways.

Each iteration writes only its own chunk. It reads through clamps, masks, quotients and conditions, from memory that is
copied byte for byte, so a bound on trips or addresses that is too tight gives a wrong answer.
"""

import random

import random_cases

PROLOGUE = """\
#include <stdio.h>
#include <sys/mman.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
enum { ROOM = 40000 };
static unsigned *in, *out, salt;

static void renew(const char* name) {
    unsigned hash = 0;
    for (int i = -ROOM; i < ROOM; i++) {
        hash = hash * 31 + out[i];
        in[i] = out[i] = (salt += 2654435761u) >> 9;
    }
    printf("%s %x\\n", name, hash);
}
"""
SETUP = """\
    in = (unsigned*)mmap(0, 16 * ROOM, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0) + ROOM;
    out = in + 2 * ROOM;
    renew("start");
"""
# The worksharing loop, and the chunk of its iteration `t`.
DIVISIONS = [
    ("t = 0; t < parts; t++", "n * t / parts", "n * (t + 1) / parts"),
    ("t = 0; t < parts; t++", "(n * t - 700) / parts", "(n * t + n - 700) / parts"),
    ("t = 0; t < parts; t++", "t * (n / parts)", "t == parts - 1 ? n : (t + 1) * (n / parts)"),
    ("t = 0; t < parts; t++", "t != 0 ? n - (parts - t) * (n / parts) : 0", "n - (parts - t - 1) * (n / parts)"),
    ("t = 0; t < parts; t++", "t * (n / parts) + MIN(t, n % parts)", "(t + 1) * (n / parts) + MIN(t + 1, n % parts)"),
    ("t = 0; t < n; t += size", "t", "MIN(t + size, n)"),
    ("t = n; t > 0; t -= size", "MAX(t - size, 0)", "t"),
    ("t = 0; t < parts; t++", "t * size + t % 3", "t * size + size"),
    ("t = 1; t < parts; t++", "t * 100 + MIN(t, size)", "t * 100 + 100"),
]


class Case:
    """One function, and the calls of it."""

    def __init__(self, chance: random.Random, name: str) -> None:
        self.chance = chance
        self.name = name
        self.kind = chance.choice(["int", "int", "long"])
        self.is_constant = {value: chance.random() < 0.3 for value in ("n", "parts", "size")}

    def definition(self) -> list[str]:
        """The function. Some of its sizes are constants, which hide its arguments."""
        header, low, high = self.chance.choice(DIVISIONS)
        constants = [f"enum {{ {name} = {self._size(name)} }};" for name, fixed in self.is_constant.items() if fixed]
        return [
            f"static void {self.name}(unsigned* out, const unsigned* in, {self.kind} n, int parts, int size) {{{{",
            *constants,
            "#pragma omp parallel for // OFFLOADS",
            f"    for ({self.kind} {header}) {{",
            f"        const {self.kind} low = {low}, high = {high};",
            *(f"        {self._loop()}" for _ in range(self.chance.choice([1, 1, 2]))),
            "    }",
            f'    renew("{self.name}");',
            "}}",
        ]

    def calls(self) -> list[str]:
        """With several sizes."""
        sizes = [", ".join(str(self._size(name)) for name in self.is_constant) for _ in range(3)]
        return [f"    {self.name}(out, in, {arguments});" for arguments in sizes]

    def _size(self, name: str) -> int:
        return self.chance.randint(*{"n": (200, 3000), "parts": (4, 40), "size": (3, 90)}[name])

    def _loop(self) -> str:
        counter = f"for ({self.kind} i ="
        header, cell = self.chance.choice(
            [
                (f"{counter} low; i < high; i++)", "i"),
                (f"{counter} high - 1; i >= low; i--)", "i"),
                (f"{counter} low; i < high; i += 2)", "i"),
                (f"{counter} 0; i < high - low; i++)", "low + i"),
                (f"{counter} low; i < low + size && i < high; i++)", "i"),
                (f"for ({self.kind} s = low; s < high; s += size) {counter} s; i < MIN(s + size, high); i++)", "i"),
            ]
        )
        window = (
            f"for ({self.kind} j = MAX(i - size, 0); j <= MIN(i + 9, n); j++) out[{cell}] += in[j - {self._term()}];"
        )
        earlier = self.chance.choice([f"MAX({cell} - 1, low)", f"MIN({cell} + 2, high - 1)", "low", "high - 1"])
        statements = [f"out[{cell}] += in[{self._subscript()}];", f"out[{cell}] ^= 3 * out[{earlier}];", window]
        return f"{header} {self.chance.choices(statements, [4, 1, 1])[0]}"

    def _subscript(self) -> str:
        return f"{self._term()} {self.chance.choice('+-')} {self._term()}"

    def _term(self) -> str:
        a, b = (self.chance.choice(["i", "t", "low", "high", "(i - size)", "(t + 7)", "(n - i)"]) for _ in range(2))
        forms = [a, f"MIN({a}, {b})", f"MAX({a}, size)", f"({a} & 31)", f"({a} & 255)", f"{a} / parts", f"{a} % size"]
        return self.chance.choice([*forms, f"({a} == 3 ? {b} : {a})", f"({a} != t ? n : {b})", f"({a} >> 2)"])


def random_test(seed: int, count: int) -> str:
    """The same seed gives the same program."""
    cases = random_cases.draw(Case, seed, count)
    return random_cases.program(f"Random chunks, from seed {seed}.", PROLOGUE, SETUP, cases)


if __name__ == "__main__":
    random_cases.print_test(__doc__, random_test)
