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


def convolution() -> Iterator[Kernel]:
    taps = "real s = 0;\nfor (long j = 0; j < m; j++)\n    s += a[i + j] * b[j];\nc[i] = s;"
    yield Kernel("float", taps, 6, (9, 200))
    window = """\
for (long j = 0; j < m - 4; j++) {
    real s = 0;
    for (int y = 0; y < 5; y++)
        for (int x = 0; x < 5; x++)
            s += a[(i + y) * m + j + x] * b[y * 5 + x];
    c[i * m + j] = s;
}"""
    yield Kernel("float", window, 100, ROWS)


def clustering() -> Iterator[Kernel]:
    nearest = """\
real least = 1e30;
int best = 0;
for (int k = 0; k < 12; k++) {
    real s = 0;
    for (long j = 0; j < m; j++)
        s += (a[i * m + j] - b[k * m + j]) * (a[i * m + j] - b[k * m + j]);
    if (s < least) {
        least = s;
        best = k;
    }
}
c[i] = best;"""
    yield Kernel("float", nearest, 80, (3, 34))
    yield Kernel("double", nearest, 80, (400,))


def histogram() -> Iterator[Kernel]:
    for real, bins in (("float", "4096"), ("double", "n")):
        yield Kernel(real, f"#pragma omp atomic\nc[pick[i] % {bins}] += a[i];", 1000)


def butterfly() -> Iterator[Kernel]:
    yield Kernel("float", "c[i] = i & 64 ? a[i ^ 64] - a[i] : a[i ^ 64] + a[i];", 10)
    stage = """\
real re = a[2 * i] * b[i % 512] - a[2 * i + 1] * b[i % 512 + 512];
real im = a[2 * i] * b[i % 512 + 512] + a[2 * i + 1] * b[i % 512];
c[2 * i] = a[2 * (i ^ 8)] + re;
c[2 * i + 1] = a[2 * (i ^ 8) + 1] + im;"""
    yield Kernel("double", stage, 20, (2,))


def convergence() -> Iterator[Kernel]:
    """Loops whose trip counts depend on the data, so that the compiler can only guess them."""
    escape = """\
real x = 0, y = 0;
int k = 0;
while (k < 200 && x * x + y * y < 4) {
    real t = x * x - y * y + 2 * a[i] - 3.5;
    y = 2 * x * y + b[i] - 1;
    x = t;
    k++;
}
c[i] = k;"""
    yield Kernel("double", escape, 1500)
    newton = "real x = a[i];\nwhile (fabsf(x * x - a[i]) > 1e-4f)\n    x = (x + a[i] / x) / 2;\nc[i] = x;"
    yield Kernel("float", newton, 100)


def search() -> Iterator[Kernel]:
    bisect = """\
long low = 0, high = n;
while (high - low > 1) {
    long middle = (low + high) / 2;
    if (a[middle] < b[i])
        low = middle;
    else
        high = middle;
}
c[i] = low;"""
    yield Kernel("float", bisect, 600)
    chase = "long at = i;\nfor (long j = 0; j < m; j++)\n    at = (pick[at] + j) % n;\nc[i] = at;"
    yield Kernel("float", chase, 150, (4, 300))


def sorting() -> Iterator[Kernel]:
    median = """\
real window[{0}];
for (int j = 0; j < {0}; j++) {{
    int k = j;
    for (; k > 0 && window[k - 1] > a[i + j]; k--)
        window[k] = window[k - 1];
    window[k] = a[i + j];
}}
c[i] = window[{0} / 2];"""
    yield Kernel("float", median.format(9), 500)
    yield Kernel("double", median.format(48), 5000)
    rank = "int rank = 0;\nfor (long j = 0; j < m; j++)\n    rank += a[j] < b[i];\nc[i] = rank;"
    yield Kernel("float", rank, 4, (2000,))


def pricing() -> Iterator[Kernel]:
    formula = """\
real spread = 0.3 * sqrt(b[i]), d = (log(a[i] / 1.5) + 0.065 * b[i]) / spread;
c[i] = a[i] * erfc(-d * M_SQRT1_2) / 2 - 0.75 * exp(-0.02 * b[i]) * erfc((spread - d) * M_SQRT1_2);"""
    yield Kernel("double", formula, 400)
    tree = """\
real values[65];
for (int j = 0; j <= 64; j++)
    values[j] = a[i] * j > 40 ? a[i] * j - 40 : 0;
for (int step = 64; step > 0; step--)
    for (int j = 0; j < step; j++)
        values[j] = 0.49f * values[j] + 0.5f * values[j + 1];
c[i] = values[0];"""
    yield Kernel("float", tree, 6000)


def records() -> Iterator[Kernel]:
    """Arrays of structures."""
    for real, fields in (("float", 3), ("double", 6)):
        body = "\n".join(f"c[i * m + {k}] = c[i * m + {k}] / 2 + a[i * m + {k}] * b[i];" for k in range(fields))
        yield Kernel(real, body, 6, (fields,))
    products = "\n".join(
        f"c[i * 9 + {3 * y + x}] = "
        + " + ".join(f"a[i * 9 + {3 * y + k}] * b[i * 9 + {3 * k + x}]" for k in range(3))
        + ";"
        for y in range(3)
        for x in range(3)
    )
    yield Kernel("double", products, 10, (9,))


def lattice() -> Iterator[Kernel]:
    """Structures of arrays: many streams at once."""
    for real, ways in (("double", 9), ("float", 19)):
        density = " + ".join(f"a[{k} * n + i + {k % 3}]" for k in range(ways))
        relax = "".join(
            f"\nc[{k} * n + i] = a[{k} * n + i + {k % 3}] / 4 + density * (1 + {k} * u + u * u);" for k in range(ways)
        )
        yield Kernel(real, f"real density = {density}, u = b[i] / density;{relax}", 12, (ways,))


def shortest_paths() -> Iterator[Kernel]:
    relax = (
        "for (long j = 0; j < m; j++)\n    if (a[i] + b[j] < c[i * m + j] + 1)\n        c[i * m + j] = a[i] + b[j] - 1;"
    )
    yield Kernel("float", relax, 8, ROWS)
    edges = """\
real least = a[i];
for (long j = 0; j < pick[i] % m; j++) {
    real through = a[pick[i * m + j] % n] + b[i * m + j] - 1;
    least = through < least ? through : least;
}
c[i] = least;"""
    yield Kernel("float", edges, 30, (6, 100))


def triangular() -> Iterator[Kernel]:
    yield Kernel("double", "for (long j = 0; j <= i % m; j++)\n    c[i * m + j] -= a[i] * b[j];", 5, ROWS)
    solve = """\
for (long j = 0; j < m; j++) {
    real s = a[i * m + j];
    for (long k = 0; k < j; k++)
        s -= c[i * m + k] * b[j * m + k] / 1024;
    c[i * m + j] = s;
}"""
    yield Kernel("double", solve, 5, (16, 200), quadratic=True)


def sampling() -> Iterator[Kernel]:
    darts = """\
unsigned state = pick[i];
for (long j = 0; j < m; j++) {
    real x = (state = state * 1664525 + 1013904223) * (real)0x1p-32;
    real y = (state = state * 1664525 + 1013904223) * (real)0x1p-32;
    total += x * x + y * y < 1;
}"""
    yield Kernel("double", darts, 20, (1, 50, 20000), "reduction(+ : total)")
    yield Kernel("double", "real x = (i + 0.5) / n;\ntotal += 4 / (1 + x * x);", 20, clauses="reduction(+ : total)")


def volume() -> Iterator[Kernel]:
    """Three loops, of which only the outer, short one is parallel in the source."""
    for real, side in (("double", 32), ("float", 256)):
        terms = " + ".join(f"a[at + ({step})]" for step in (0, -1, 1, -side, side, "-m", "m"))
        body = f"""\
for (long y = 1; y < {side - 1}; y++)
    for (long x = 1; x < {side - 1}; x++) {{
        long at = (i + 1) * m + y * {side} + x;
        c[at] = ({terms}) / 7;
    }}"""
        yield Kernel(real, body, 16, (side * side,))


def normalising() -> Iterator[Kernel]:
    """Several passes over each row."""
    for real, term in (("float", "expf(a[i * m + j])"), ("double", "a[i * m + j] * a[i * m + j]")):
        body = f"""\
real s = 0;
for (long j = 0; j < m; j++)
    s += {term};
for (long j = 0; j < m; j++)
    c[i * m + j] = {term} / s;"""
        yield Kernel(real, body, 50, (10, 1000))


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
    convolution,
    clustering,
    histogram,
    butterfly,
    convergence,
    search,
    sorting,
    pricing,
    records,
    lattice,
    shortest_paths,
    triangular,
    sampling,
    volume,
    normalising,
)
