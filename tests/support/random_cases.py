"""What the generators of random differential tests have in common."""

import argparse
import random
from collections.abc import Callable, Sequence
from typing import Protocol


class Case(Protocol):
    """One function of a test."""

    def definition(self) -> list[str]:
        """Its lines."""

    def calls(self) -> list[str]:
        """The lines of `main` that run it."""


def draw(kind: Callable[[random.Random, str], Case], seed: int, count: int) -> list[Case]:
    """The same seed gives the same cases."""
    chance = random.Random(seed)
    return [kind(chance, f"case{number}") for number in range(count)]


def program(title: str, prologue: str, setup: str, cases: Sequence[Case]) -> str:
    """`setup` is the start of `main`."""
    lines = [f"// {title}", prologue, *(line for case in cases for line in case.definition())]
    lines += ["int main(void) {", setup, *(line for case in cases for line in case.calls()), "    return 0;", "}", ""]
    return "\n".join(lines)


def print_test(description: str | None, generate: Callable[[int, int], str], cases: int = 12) -> None:
    """Prints the test that the command line asks for."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("seed", type=int)
    parser.add_argument("--cases", type=int, default=cases)
    options = parser.parse_args()
    print(generate(options.seed, options.cases), end="")
