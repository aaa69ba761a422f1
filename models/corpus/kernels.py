"""The families of kernels in the training corpus. Each family becomes one program.

A kernel sees `n` and `m`; arrays `a`, `b` (read) and `c` (written) of `real`, with values between 1 and 2; and
`pick`, an array of random non-negative `int`. Every array has at least `n * m` elements, and a margin beyond.
"""

from collections.abc import Iterator
from dataclasses import dataclass

FLAT = (1,)
ROWS = (64, 2048)


@dataclass(frozen=True)
class Kernel:
    """One loop, and what is needed to choose its sizes."""

    real: str
    body: str
    """The statements of one iteration of `for (long i = 0; i < n; i++)`."""
    cost: int
    """Roughly the instructions for one of the n * m elements."""
    widths: tuple[int, ...] = FLAT
    """The values of m."""
    clauses: str = ""
    quadratic: bool = False
    """The cost of an element grows with m."""


def polynomial(degree: int) -> str:
    """Horner's rule in `x`."""
    expression = "x"
    for term in range(degree):
        expression = f"({expression} * x + (real)0.{term + 11})"
    return expression


def stream() -> Iterator[Kernel]:
    yield Kernel("double", "c[i] = 1;", 2)
    yield Kernel("float", "c[i] = a[i];", 3)
    yield Kernel("double", "c[i] = a[i] + 3 * b[i];", 5)
    yield Kernel("float", "c[i] = (c[i] + a[i] * b[i]) / 2;", 6)


def intensity() -> Iterator[Kernel]:
    for real, degree in (("float", 8), ("double", 24), ("float", 64)):
        yield Kernel(real, f"real x = a[i] - 1;\nc[i] = {polynomial(degree)};", 2 * degree)
    iterate = "real x = a[i] / 4;\nfor (int k = 0; k < 300; k++)\n    x = 3 * x * (1 - x);\nc[i] = x;"
    yield Kernel("double", iterate, 2000)


def stride() -> Iterator[Kernel]:
    yield Kernel("double", "c[i] = a[i * m] + b[i];", 4, (2, 16))
    yield Kernel("float", "c[i * m] = a[i];", 4, (4, 32))
    yield Kernel("double", "for (long j = 0; j < m; j++)\n    c[j * n + i] = a[i * m + j];", 20, ROWS)


def gather() -> Iterator[Kernel]:
    yield Kernel("double", "c[i] = a[pick[i] % n];", 40)
    yield Kernel("float", "c[i] = a[i + pick[i] % 64] * b[i];", 10)
    sparse = "real s = 0;\nfor (long j = i * m; j < (i + 1) * m; j++)\n    s += a[j] * b[pick[j] % n];\nc[i] = s;"
    yield Kernel("double", sparse, 20, (8, 128))


def neighbours() -> Iterator[Kernel]:
    yield Kernel("double", "c[i + 1] = (a[i] + a[i + 1] + a[i + 2]) / 3;", 8)
    for real, points in (("float", (-1, 1, "-m", "m")), ("double", (-1, 1, "-m", "m", "-m - 1", "m + 1", "m - 1"))):
        terms = " + ".join(f"a[(i + 1) * m + j + ({point})]" for point in points)
        body = f"for (long j = 1; j < m - 1; j++)\n    c[i * m + j] = ({terms}) * b[i * m + j];"
        yield Kernel(real, body, 4 * len(points), ROWS)


def reduction() -> Iterator[Kernel]:
    yield Kernel("double", "total += a[i] * b[i];", 6, clauses="reduction(+ : total)")
    yield Kernel("float", "total = a[i] > total ? a[i] : total;", 5, clauses="reduction(max : total)")
    rows = "for (long j = 0; j < m; j++)\n    total += (a[i * m + j] - b[j]) * (a[i * m + j] - b[j]);"
    yield Kernel("double", rows, 8, ROWS, "reduction(+ : total)")


def matrix_vector() -> Iterator[Kernel]:
    for real, index in (("double", "i * m + j"), ("float", "j * n + i")):
        body = f"real s = 0;\nfor (long j = 0; j < m; j++)\n    s += a[{index}] * b[j];\nc[i] = s;"
        yield Kernel(real, body, 12, (8, 256, 8192))


def matrix_matrix() -> Iterator[Kernel]:
    for real, index in (("double", "k * m + j"), ("float", "j * m + k")):
        body = (
            "for (long j = 0; j < m; j++) {\n    real s = 0;\n    for (long k = 0; k < m; k++)\n"
            f"        s += a[i * m + k] * b[{index}];\n    c[i * m + j] = s;\n}}"
        )
        yield Kernel(real, body, 5, (24, 500), quadratic=True)


def pairs() -> Iterator[Kernel]:
    for real, force in (("double", "d / sqrt(d * d + 1)"), ("float", "expf(-d * d)")):
        body = f"real s = 0;\nfor (long j = 0; j < m; j++) {{\n    real d = a[i] - b[j];\n    s += {force};\n}}\n"
        yield Kernel(real, body + "c[i] = s;", 30, (100, 10000))


def functions() -> Iterator[Kernel]:
    yield Kernel("double", "c[i] = exp(-a[i]) * log(b[i]);", 80)
    yield Kernel("float", "c[i] = sinf(a[i]) + cosf(b[i]);", 60)
    yield Kernel("double", "c[i] = pow(a[i], b[i]) + atan2(a[i], b[i]);", 200)
    yield Kernel("double", "c[i] = sqrt(a[i]) / b[i];", 20)


def divergence() -> Iterator[Kernel]:
    for ways, degree in ((2, 4), (8, 12)):
        cases = "".join(
            f"case {way}:\n    c[i] = {polynomial(degree + way)} {'*/'[way % 2]} b[i];\n    break;\n"
            for way in range(ways)
        )
        yield Kernel("float", f"real x = a[i] - 1;\nswitch (pick[i] % {ways}) {{\n{cases}}}", 60)
    yield Kernel("double", "if (pick[i] % 50 == 0)\n    c[i] = a[i] * b[i];", 6)


def recurrence() -> Iterator[Kernel]:
    """Long serial work in few iterations, which starves a GPU."""
    chain = "real x = a[i] / 4;\nfor (long j = 0; j < m; j++)\n    x = 3 * x * (1 - x);\nc[i] = x;"
    yield Kernel("double", chain, 30, (1000, 100000))
    scan = "real s = 0;\nfor (long j = 0; j < m; j++)\n    c[i * m + j] = s = s / 2 + a[i * m + j];"
    yield Kernel("float", scan, 20, (100, 4000, 60000))
    sweep = "for (long j = 1; j < m; j++)\n    c[j * n + i] = c[(j - 1) * n + i] / 2 + a[j * n + i];"
    yield Kernel("double", sweep, 30, (100, 4000))


def integers() -> Iterator[Kernel]:
    mix = "unsigned long h = pick[i];\nfor (long j = 0; j < m; j++)\n    h = (h ^ h >> 29) * 0xbf58476d1ce4e5b9;\n"
    yield Kernel("float", mix + "c[i] = h >> 40;", 8, (4, 200, 20000))
    best = "int best = 0;\nfor (long j = 0; j < m; j++)\n    best = pick[i * m + j] > best ? pick[i * m + j] : best;\n"
    yield Kernel("float", best + "c[i] = best;", 5, (16, 1024))


FAMILIES = (
    stream,
    intensity,
    stride,
    gather,
    neighbours,
    reduction,
    matrix_vector,
    matrix_matrix,
    pairs,
    functions,
    divergence,
    recurrence,
    integers,
)
