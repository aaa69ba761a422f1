#!/usr/bin/env python3
"""Prints a differential test whose loops draw several numbers from one generator within one expression.

C leaves the order of the draws open. Each loop must either stay on the CPU or draw in the host compiler's order.
"""

import argparse
import random

PROLOGUE = """\
// TOLERANCE: 1e-5
#include <math.h>
#include <stdio.h>

enum { N = 4 };
static const double kLow = -0.75, kHigh = 1.25;
static double out[N];

static unsigned bits(unsigned* seed) { return (*seed = *seed * 1664525u + 1013904223u) >> 9; }
static int small(unsigned* seed) { return (int)(bits(seed) % 23) + 1; }
static double uniform(unsigned* seed) { return (bits(seed) + 1) / 8388610.0; }
static float single(unsigned* seed) { return (float)(bits(seed) % 64 + 1) / 64; }
static void show(void) { printf("%.9e %.9e %.9e %.9e\\n", out[0], out[1], out[2], out[3]); }
"""

# For each type: its draws, what can be done to one value, and what can join two. Nothing overflows or divides by zero.
REAL = (
    ["uniform(&seed)", "uniform(&seed)", "single(&seed)", "(double)small(&seed)"],
    ["-@", "(2 * @)", "(@ * -3)", "(@ / 4)", "(@ - 0.3)", "(1.7 - @)", "(@ + 2)", "(kLow * @)", "(@ * kHigh)", "sin(@)",
     "cos(@)", "fabs(@)", "sqrt(-2 * log(1 / (2 + fabs(@))))", "(1 / (fabs(@) + 1))", "(@ > 0.4 ? 1.5 : -2.5)"],
    ["(@ + @)", "(@ - @)", "(@ * @)", "(@ / (fabs(@) + 1))", "(double)(@ < @)", "(double)(@ >= @)"],
)  # fmt: skip
WHOLE = (
    ["bits(&seed)", "bits(&seed)", "(unsigned)small(&seed)", "(unsigned long)bits(&seed)"],
    ["-@", "~@", "(2 * @)", "(@ * 5)", "(@ / 3)", "(@ % 7)", "(@ - 3)", "(9 - @)", "(@ + 2)", "(@ << 8)", "(@ >> 3)",
     "(@ & 255)", "(@ | 1)", "(@ ^ 85)", "(@ * 0xffffffffu)", "(@ + 0xfffffff0u)", "(unsigned)!(@ & 1)",
     "((unsigned long)@ << 32)"],
    ["(@ + @)", "(@ - @)", "(@ * @)", "(@ | @)", "(@ ^ @)", "(@ & @)", "(@ % (@ | 1))", "(@ << (@ & 7))",
     "(unsigned)(@ < @)"],
)  # fmt: skip
SIGNED = (
    ["small(&seed)"],
    ["-@", "(2 * @)", "(@ * -3)", "(@ / 3)", "(@ % 7)", "(@ - 3)", "(9 - @)", "(@ + 2)", "(@ > 5)", "(@ & 3)"],
    ["(@ + @)", "(@ - @)", "(@ * @)", "(@ ^ @)", "(@ <= @)"],
)


def expression(chance: random.Random, grammar: tuple[list[str], list[str], list[str]], draws: int) -> str:
    leaves, unary, binary = grammar
    if chance.random() < 0.4:
        return chance.choice(unary).replace("-@", "(-@)").replace("@", expression(chance, grammar, draws))
    if draws == 1:
        return chance.choice(leaves)
    left = chance.randrange(1, draws)
    text = chance.choice(binary).replace("@", expression(chance, grammar, left), 1)
    return text.replace("@", expression(chance, grammar, draws - left))


def random_expressions(seed: int, count: int) -> list[str]:
    chance = random.Random(seed)
    return [expression(chance, chance.choice([REAL, WHOLE, SIGNED]), chance.randint(2, 3)) for _ in range(count)]


def program(expressions: list[str]) -> str:
    lines = [PROLOGUE, "int main(void) {"]
    for text in expressions:
        lines += [
            "#pragma omp parallel for",
            f"    for (int i = 0; i < N; i++) {{ unsigned seed = 7919u * i + 5; out[i] = {text}; }}",
            "    show();",
        ]
    return "\n".join([*lines, "    return 0;", "}", ""])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("seed", type=int)
    parser.add_argument("--cases", type=int, default=100)
    options = parser.parse_args()
    print(program(random_expressions(options.seed, options.cases)), end="")
