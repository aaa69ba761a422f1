#!/usr/bin/env python3
"""Prints a differential test whose iterations each rework a small block in place, in loops of a few fixed trips.

The rows' stride is an argument, and some calls make the rows overlap or coincide. An iteration keeps to its own
region of the array, so there is no data race.
"""

import random

import random_cases

PROLOGUE = """#include <stdio.h>
#include <string.h>

enum { REGION = 1024, COUNT = 40 };
static unsigned data[COUNT * REGION], weights[REGION];

static void reset(void) {
    for (int i = 0; i < COUNT * REGION; i++)
        data[i] = weights[i % REGION] = (unsigned)i * 2654435761U >> 5;
}

static void show(const char* name, int stride, int shift) {
    unsigned long hash = 0;
    for (int i = 0; i < COUNT * REGION; i++)
        hash = hash * 1000003 + data[i];
    printf("%s %d %d: %lx\\n", name, stride, shift, hash);
}
"""
STRIDES = (0, 1, 3, 11, 12, 13, 24, -24, -2)


def _place(chance: random.Random) -> str:
    row, column = chance.choice(["i", "j", "i", "j", "0", "i + 1"]), chance.choice(["i", "j", "0", "2", "j + 1"])
    return chance.choices(
        [
            f"own[({row}) * stride + {column}]",
            f"own[({row}) * stride + {column} + shift]",
            f"((unsigned char*)own)[({row}) * stride * 4 + {column}]",
            f"own[weights[{column}] % 8]",
            f"(({row}) % 2 ? own : own + shift)[{column}]",
        ],
        weights=[40, 2, 1, 1, 1],
    )[0]


def _statement(chance: random.Random) -> str:
    first, second = _place(chance), _place(chance)
    return chance.choices(
        [
            f"{first} -= weights[i * 16 + j] * {second};",
            f"{first} = {second} * 3 + 1;",
            f"{{ const unsigned old = {first}; {first} = {second}; {second} = old + j; }}",
            f"if ({second} & 4) {first} += 7;",
            "memmove(own + i * stride, own + j, 20);",
        ],
        weights=[14, 3, 3, 1, 1],
    )[0]


def _nest(chance: random.Random) -> list[str]:
    trips = chance.randint(8, 12)
    inner = chance.choice(["j = 0; j < i", f"j = i + 1; j < {trips}", f"j = 0; j < {trips}"])
    body = [f"                {_statement(chance)}" for _ in range(chance.randint(1, 2))]
    return [
        f"        for (int i = 0; i < {trips}; i++)",
        f"            for (int {inner}; j++) {{",
        *body,
        "            }",
    ]


def random_test(seed: int, count: int) -> str:
    """The same seed gives the same program."""
    chance = random.Random(seed)
    lines = [f"// Random work on small blocks, from seed {seed}.", PROLOGUE]
    for number in range(count):
        lines += [
            f"__attribute__((noinline)) static void case{number}(int stride, int shift) {{",
            "    reset();",
            "#pragma omp parallel for // OFFLOADS",
            "    for (int block = 0; block < COUNT; block++) {",
            "        unsigned* own = data + block * REGION + REGION / 2;",
            *(line for _ in range(chance.randint(1, 2)) for line in _nest(chance)),
            "    }",
            "    show(__func__, stride, shift);",
            "}",
        ]
    lines.append("int main(void) {")
    for number in range(count):
        lines += [f"    case{number}({stride}, {chance.choice([0, 1, stride, 100])});" for stride in STRIDES]
    return "\n".join([*lines, "    return 0;", "}", ""])


if __name__ == "__main__":
    random_cases.print_test(__doc__, random_test, cases=8)
