"""Turns a record into Markdown and a plot. Each figure is a median over the repeats, and ratios pair like repeats."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from runner.plot import NO_MATPLOTLIB, new_figure
from runner.tables import format_ratio, table

from .record import Mix, Record, mean_ratio
from .setups import SETUPS

_RIVALS = (
    *(("auto", other) for other in ("static", "share", "select", "share+select", "passive", "all-gpu")),
    ("auto-cpu", "passive"),
)


@dataclass(frozen=True)
class Figure:
    """Something to say about a mix, perhaps against the like mix of another setup."""

    title: str
    of: Callable[[Mix, Mix], float]
    against: str | None = None


def _throughput_over(record: Record, against: str) -> Figure:
    alone = record.alone.get("openmp", {})
    return Figure(
        f"throughput over {against}", lambda mix, other: mix.throughput(alone) / other.throughput(alone), against
    )


def _speedup() -> Figure:
    return Figure("speed-up over static", lambda mix, other: mean_ratio(other.seconds(), mix.seconds()), "static")


def _regular_figures(record: Record) -> list[Figure]:
    return [
        Figure("throughput", lambda mix, _: mix.throughput(record.alone["openmp"])),
        _speedup(),
        Figure("fairness", lambda mix, _: mix.fairness(record.alone["openmp"])),
    ]


def _pairs(record: Record, figure: Figure, case: str, setup: str, launchers: int) -> list[tuple[Mix, Mix]]:
    others = record.repeats(case, figure.against or setup, launchers)
    return [(mix, others[number]) for number, mix in record.repeats(case, setup, launchers).items() if number in others]


def _values(figure: Figure, pairs: list[tuple[Mix, Mix]]) -> list[float]:
    return [] if any(mix.broken for pair in pairs for mix in pair) else [figure.of(*pair) for pair in pairs]


def _cell(record: Record, figure: Figure, case: str, setup: str, launchers: int) -> str:
    pairs = _pairs(record, figure, case, setup, launchers)
    values = _values(figure, pairs)
    if not values:
        return "**broken**" if pairs else ""
    middle = statistics.median(values)
    text = format_ratio(middle) if figure.against else f"{middle:.2f}"
    text += f" ({min(values):.2f} to {max(values):.2f})" if len(values) > 1 else ""
    return text + ("\N{DAGGER}" if any(mix.timeouts for pair in pairs for mix in pair) else "")


def _axes(record: Record, case: str) -> tuple[list[str], list[int]]:
    keys = [mix.key for mix in record.mixes if mix.key.case == case]
    return [name for name in SETUPS if any(key.setup == name for key in keys)], sorted({key.launchers for key in keys})


def _regular_tables(record: Record) -> list[str]:
    setups, counts = _axes(record, "regular")

    def tabulate(caption: str, rows: list[tuple[str, Figure, str]]) -> list[str]:
        cells = [[name, *(_cell(record, figure, "regular", setup, n) for n in counts)] for name, figure, setup in rows]
        return table(caption, ["launchers", *map(str, counts)], [row for row in cells if any(row[1:])])

    lines = []
    for figure in _regular_figures(record):
        lines += tabulate(f"{figure.title.capitalize()}:", [(setup, figure, setup) for setup in setups])
    if all(mix.idle is not None for mix in record.mixes):
        idle = Figure("idle", lambda mix, _: mix.idle or 0)
        lines += tabulate("The part of the cores' time that was idle:", [(setup, idle, setup) for setup in setups])
    rivals = [(f"{ours} over {theirs}", _throughput_over(record, theirs), ours) for ours, theirs in _RIVALS]
    return lines + tabulate("Throughput against the baselines:", rivals)


def _priority_tables(record: Record) -> list[str]:
    setups, counts = _axes(record, "priority")
    slowdown = Figure("time over its time alone", lambda mix, _: mean_ratio(mix.seconds(), record.alone["aira"]))
    figures = [slowdown, _speedup(), _throughput_over(record, "static")]
    lines = []
    for count in counts:
        rows = [[setup, *(_cell(record, figure, "priority", setup, count) for figure in figures)] for setup in setups]
        header = ["policy", *(figure.title for figure in figures)]
        lines += table(f"A high-priority program beside {count} launchers:", header, rows)
    return lines


def _program_table(record: Record) -> list[str]:
    setups, counts = _axes(record, "regular")
    if not counts:
        return []

    def row(program: str) -> list[str]:
        figure = Figure(program, lambda mix, _: mix.seconds()[program])
        cells = (_cell(record, figure, "regular", setup, counts[-1]) for setup in setups)
        return [program, f"{record.alone['openmp'][program]:.2f}", *cells]

    rows = [row(program) for program in record.conditions["programs"]]
    return table(f"Seconds beside {counts[-1]} launchers:", ["program", "alone", *setups], rows)


def markdown(record: Record) -> str:
    """The whole report."""
    lines = [*(f"- `{command}`" for command in record.commands)]
    lines += [*(f"- {part}: {text}" for part, text in record.machine.items()), ""]
    lines += _regular_tables(record) + _priority_tables(record) + _program_table(record)
    if any(mix.timeouts for mix in record.mixes):
        lines += ["\N{DAGGER} Some jobs timed out, and count as if they had finished then.", ""]
    return "\n".join(lines)


def save_plot(record: Record, path: Path) -> str | None:
    """A line for each setup, over the number of launchers. Returns why there is no plot, if there is none."""
    setups, counts = _axes(record, "regular")
    if not setups:
        return "no regular mix has been measured"
    canvas = new_figure(record.machine, 13, 4.5)
    if canvas is None:
        return NO_MATPLOTLIB
    for index, figure in enumerate(_regular_figures(record)):
        axes = canvas.add_subplot(1, 3, index + 1)
        for setup, marker in zip(setups, "osD^v<>PX*ph", strict=False):
            values = {n: _values(figure, _pairs(record, figure, "regular", setup, n)) for n in counts}
            points = {n: statistics.median(repeats) for n, repeats in values.items() if repeats}
            style = "-" if SETUPS[setup].policy else "--"
            axes.plot(list(points), list(points.values()), linestyle=style, marker=marker, label=setup)
        axes.set(title=figure.title, xlabel="launchers", xticks=counts, ylim=(0, axes.get_ylim()[1] * 1.05))
        axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    canvas.savefig(path, dpi=120)
    return None
