"""Turns results into Markdown."""

from collections.abc import Sequence

from .results import BASELINE, SECOND_RUN, Case, Metric, Results, Run, geometric_mean, kernel_time, whole_process

_OWN_FIGURES = ("bandwidth", "each region")
Row = Sequence[str]


def format_ratio(ratio: float | None) -> str:
    """With enough digits to tell a small loss."""
    return "" if ratio is None else f"{ratio:.{2 if ratio < 10 else 1}f}\N{MULTIPLICATION SIGN}"


def table(caption: str, header: Row, rows: Sequence[Row]) -> list[str]:
    """Its lines; none if there are no rows."""
    if not rows:
        return []
    rule = ["---", *["---:"] * (len(header) - 1)]
    return [caption, "", *("| " + " | ".join(row) + " |" for row in [header, rule, *rows]), ""]


def _cell(results: Results, case: Case, variant: str, metric: Metric, digits: int) -> str:
    """The median, or why there is none."""
    value = results.median(case, variant, metric)
    if value is not None:
        return f"{value:.{digits}f}"
    return next((f"**{run.outcome}**" for run in results.timed_runs(case, variant) if run.outcome != "passed"), "")


def _comparisons(variants: Sequence[str]) -> list[tuple[str, str]]:
    """Everything against the baseline, then AIRA against the other GPU versions."""
    others = [variant for variant in variants if not variant.startswith(BASELINE)]
    pairs = [(variant, BASELINE) for variant in others if len(others) < len(variants)]
    return pairs + [("aira", peer) for peer in ("cuda", "target") if {"aira", peer} <= set(variants)]


def _mean_cell(ratios: Sequence[float | None]) -> str:
    mean, count = geometric_mean(ratios)
    return format_ratio(mean) + (f" ({count} of {len(ratios)})" if 0 < count < len(ratios) else "")


def _times(caption: str, results: Results, cases: Sequence[Case], metric: Metric) -> list[str]:
    variants = results.variants(cases)
    pairs = _comparisons(variants)
    ratios = [[results.speedup(case, ours, theirs, metric) for ours, theirs in pairs] for case in cases]
    rows = [
        [case.program, *(_cell(results, case, variant, metric, 3) for variant in variants), *map(format_ratio, row)]
        for case, row in zip(cases, ratios, strict=True)
    ]
    if pairs and len(cases) > 1:
        rows.append(["geometric mean", *[""] * len(variants), *map(_mean_cell, zip(*ratios, strict=True))])
    return table(caption, ["program", *variants, *(f"{ours} over {theirs}" for ours, theirs in pairs)], rows)


def _placement(results: Results, cases: Sequence[Case]) -> list[str]:
    """What choosing cost, where both devices were also forced."""
    variants = results.variants(cases)
    runs = {
        name: variant for name, variant in (("first run", "aira"), ("second run", SECOND_RUN)) if variant in variants
    }
    devices = [variant for variant in ("aira-gpu", "aira-emu") if variant in variants][:1]
    if not runs or not devices or "aira-cpu" not in variants:
        return []
    rows, ratios = [], []
    for case in cases:
        forced = {variant: results.median(case, variant, whole_process) or 0 for variant in ("aira-cpu", *devices)}
        better = min(forced, key=forced.__getitem__)  # One that did not pass leaves the row empty.
        ratios.append([results.speedup(case, better, variant, whole_process) for variant in runs.values()])
        rows.append([case.program, better if forced[better] else "", *map(format_ratio, ratios[-1])])
    worst = (max(filter(None, column), default=None) for column in zip(*ratios, strict=True))
    rows.append(["worst", "", *map(format_ratio, worst)])
    return table("Whole process, over the better forced device:", ["program", "better", *runs], rows)


def _memory(results: Results, cases: Sequence[Case]) -> list[str]:
    def mebibytes(run: Run) -> float:
        return run.figure("peak memory") / 2**20

    variants = results.variants(cases)
    rows = [[case.program, *(_cell(results, case, variant, mebibytes, 0) for variant in variants)] for case in cases]
    return table("Peak host memory, MiB:", ["program", *variants], rows)


def _own_figures(results: Results, cases: Sequence[Case]) -> list[str]:
    def row(case: Case, name: str, unit: str) -> Row:
        cells = (_cell(results, case, variant, lambda run: run.figure(name), 1) for variant in variants)
        return [f"{case.program}: {name}, {unit}", *cells]

    variants = results.variants(cases)
    runs = [run for run in results.runs if run.case in cases]
    units = {
        (run.case, name): run.printed[name].split()[1] for run in runs for name in _OWN_FIGURES if name in run.printed
    }
    rows = [row(case, name, unit) for (case, name), unit in units.items()]
    return table("The programs' own figures:", ["figure", *variants], rows)


def _traces(results: Results, cases: Sequence[Case]) -> list[str]:
    rows = [
        [
            run.case.program,
            run.variant,
            ", ".join(f"{count} {device}" for device, count in run.trace.launches.items()),
            f"{run.trace.launch_seconds:.3f}",
            format_ratio(run.trace.bytes_copied / run.figure("working set")),
        ]
        for run in results.runs
        if run.trace and run.case in cases
    ]
    header = ["program", "peer", "launches", "seconds in launches", "bytes copied over working set"]
    return table("One more run, traced:", header, rows)


def _device_kernels(results: Results, cases: Sequence[Case]) -> list[str]:
    if not any(run.clocked for run in results.runs):
        return []
    rows, ratios = [], []
    for case in cases:
        ours, theirs = (results.device_kernels(case, variant) for variant in ("aira-gpu", "cuda"))
        ratios.append(theirs / ours if ours and theirs else None)
        rows.append(
            [case.program, *(f"{time:.3f}" if time else "" for time in (ours, theirs)), format_ratio(ratios[-1])]
        )
    rows.append(["geometric mean", "", "", _mean_cell(ratios)])
    return table("Kernels alone, seconds:", ["program", "aira-gpu", "cuda", "aira-gpu over cuda"], rows)


def markdown(results: Results) -> str:
    """The whole report. Figures are medians; `A over B` is how many times faster A is."""
    lines = [f"`{results.command}`, {results.date}", ""]
    lines += [f"- {part}: {text}" for part, text in results.machine.items()]
    lines += [*(f"- {build}: `{command}`" for build, command in results.compilers.items()), ""]
    for heading, cases in results.groups().items():
        lines += [f"## {heading}", ""]
        lines += _times("Whole process, seconds:", results, cases, whole_process)
        lines += _placement(results, cases)
        lines += _times("Kernel time, seconds:", results, cases, kernel_time)
        lines += _device_kernels(results, cases)
        lines += _memory(results, cases) + _own_figures(results, cases) + _traces(results, cases)
    return "\n".join(lines)
