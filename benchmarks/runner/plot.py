"""Draws each peer's whole-process speed-up over the baseline. The only part that needs matplotlib."""

import importlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .results import BASELINE, Case, Results, geometric_mean, whole_process
from .tables import format_ratio

# Okabe and Ito's palette, which colour-blind readers can tell apart.
_COLOURS = {
    "aira": "#0072b2",
    "aira-again": "#d55e00",
    "aira-cpu": "#56b4e9",
    "aira-gpu": "#cc79a7",
    "aira-emu": "#999999",
    "cuda": "#009e73",
    "target": "#e69f00",
}
Speedups = dict[str, list[float | None]]
NO_MATPLOTLIB = "matplotlib is not installed; `bench report` draws it from the JSON on another machine"


def new_figure(machine: dict[str, str], width: float, height: float) -> Any:
    """Headed by the hardware. None without matplotlib."""
    try:
        figures = importlib.import_module("matplotlib.figure")
    except ImportError:
        return None
    figure = figures.Figure(figsize=(width, height), layout="constrained")
    figure.suptitle(f"{machine['cpu']}; GPU: {machine['gpu']}", fontsize=9)
    return figure


def _speedups(results: Results, cases: Sequence[Case]) -> Speedups:
    """For each peer that can be compared: those of the cases, then their mean if none is missing."""
    speedups = {}
    for variant in _COLOURS:
        ratios = [results.speedup(case, variant, BASELINE, whole_process) for case in cases]
        if any(ratios):
            speedups[variant] = [*ratios, geometric_mean(ratios)[0] if all(ratios) else None]
    return speedups


def _draw(axes: Any, heading: str, cases: Sequence[Case], speedups: Speedups) -> None:
    """Bars start at the baseline's 1, so a loss points down."""
    width = 0.8 / len(speedups)
    for index, (variant, ratios) in enumerate(speedups.items()):
        present = {place - 0.4 + (index + 0.5) * width: ratio for place, ratio in enumerate(ratios) if ratio}
        heights = [ratio - 1 for ratio in present.values()]
        bars = axes.bar(list(present), heights, width, bottom=1, label=variant, color=_COLOURS[variant])
        axes.bar_label(bars, [format_ratio(ratio) for ratio in present.values()], fontsize=7, rotation=90, padding=2)
    shown = [1.0, *(ratio for ratios in speedups.values() for ratio in ratios if ratio)]
    axes.set_yscale("log")
    axes.set_xlim(-0.6, len(cases) + 0.6)
    axes.set_ylim(min(shown) / 2.5, max(shown) * 2.5)
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter("")
    axes.axhline(1, color="black", linewidth=0.8)
    axes.set_xticks(range(len(cases) + 1), [*(case.program for case in cases), "geometric\nmean"])
    axes.set(title=heading, ylabel="times faster than OpenMP, whole process")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))


def save_plot(results: Results, path: Path) -> str | None:
    """Returns why there is no plot, if there is none."""
    panels = [(heading, cases, _speedups(results, cases)) for heading, cases in results.groups().items()]
    panels = [(heading, cases, speedups) for heading, cases, speedups in panels if speedups]
    if not panels:
        return "no peer has a time to set against the baseline's"
    figure = new_figure(results.machine, 12, 4 * len(panels))
    if figure is None:
        return NO_MATPLOTLIB
    for index, panel in enumerate(panels):
        _draw(figure.add_subplot(len(panels), 1, index + 1), *panel)
    figure.savefig(path, dpi=120)
    return None
