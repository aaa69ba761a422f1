"""Builds the benchmarks, runs them side by side and reports."""

import argparse
import math
import shlex
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from sharing import record, report, setups, sweep

from .building import MANIFEST, build
from .documents import BenchError, read_document
from .machine import core_count
from .plot import save_plot
from .programs import SIZES, find_programs, select
from .results import Results
from .running import PEERS, Plan, build_of, measure
from .tables import markdown
from .toolchains import BUILDS, Settings, default_aira_cc


def _words(text: str) -> list[str]:
    return list(dict.fromkeys(text.split(",")))


def _some_of(choices: Sequence[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        for word in _words(text):
            if word not in choices:
                raise argparse.ArgumentTypeError(f"'{word}' is not one of {', '.join(choices)}")
        return _words(text)

    return parse


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def _counts(text: str) -> list[int]:
    return [_count(word) for word in _words(text)]


def _seconds(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"'{text}' is not a number of seconds above 0")


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not name or not equals:
        raise argparse.ArgumentTypeError(f"'{text}' is not of the form NAME=VALUE")
    return name, value


def _choice_options() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False)
    add = parser.add_argument
    add("folder", type=Path, help="where the built programs are kept")
    add("--programs", type=_words, default=[], metavar="A,B", help="programs or suites (default: all)")
    return parser


def _peer_options() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False)
    peers = f"of {', '.join(PEERS)} (default: the first four)"
    parser.add_argument("--peers", type=_some_of(PEERS), default=BUILDS, metavar="A,B", help=peers)
    return parser


def _build_options() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False)
    add = parser.add_argument
    add("--march", default="native", help="the CPU that will run them (default: %(default)s)")
    add("--gpu-arch", default="sm_90", help="the GPU that will run the CUDA versions (default: %(default)s)")
    add("--cflags", type=shlex.split, default=[], help="more flags for all C files; write --cflags='-a -b'")
    add("--cc", default="gcc", help="the host compiler, also behind aira-cc (default: %(default)s)")
    add("--aira-cc", default=default_aira_cc(), help="default: build/bin/aira-cc, else the one on PATH")
    add("--nvcc", default="nvcc", help="default: the one on PATH")
    add("-j", "--jobs", type=_count, default=core_count(), help="compilers at once (default: the cores)")
    return parser


def _run_options() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False)
    add = parser.add_argument
    half_and_all = sorted({max(core_count() // 2, 1), core_count()})
    add(
        "--sizes",
        type=_some_of(SIZES),
        default=["large"],
        metavar="A,B",
        help=f"of {', '.join(SIZES)} (default: large)",
    )
    threads = "the baseline takes the best of these, AIRA the largest (default: half and all of the cores)"
    add("--threads", type=_counts, default=half_and_all, metavar="N,N", help=threads)
    add("--repeats", type=_count, default=3, metavar="N", help="default: %(default)s")
    add("--once-over", type=_seconds, default=math.inf, metavar="SECONDS", help="repeat no run that takes longer")
    add("--timeout", type=_count, default=120, metavar="SECONDS", help="for each process (default: %(default)s)")
    add("--trace", action="store_true", help="run AIRA once more with a trace, and report launches and copies")
    add("--kernels", action="store_true", help="run aira-gpu and cuda once more, and time their kernels with CUPTI")
    add("--env", type=_assignment, action="append", default=[], metavar="NAME=VALUE", help="set for every process")
    add(
        "-o", "--output", type=Path, metavar="FILE.json", help="default: FOLDER/results.json; .md and .png go beside it"
    )
    return parser


def _sharing_options() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False)
    add = parser.add_argument
    names = list(setups.SETUPS)
    add("--setups", type=_some_of(names), default=names, metavar="A,B", help=f"of {', '.join(names)} (default: all)")
    add("--launchers", type=_counts, default=[1, 3, 7, 11, 15], metavar="N,N", help="default: 1,3,7,11,15")
    add("--cases", type=_some_of(record.CASES), default=record.CASES, metavar="A,B", help="default: regular,priority")
    add("--size", choices=SIZES, default="small", help="default: %(default)s")
    add("--shorten", type=_count, default=1, metavar="N", help="divide each program's steps by N, for a small machine")
    add("--seconds", type=_seconds, default=4, help="the least that a mix is measured for (default: %(default)s)")
    add("--repeats", type=_count, default=1, metavar="N", help="each with other lists (default: %(default)s)")
    add("--seed", type=int, default=1, help="for the launchers' lists (default: %(default)s)")
    add(
        "--budget",
        type=_seconds,
        default=math.inf,
        metavar="SECONDS",
        help="start no mix after this; run it again to go on",
    )
    add("--timeout", type=_seconds, default=60, metavar="SECONDS", help="for each process (default: %(default)s)")
    add("--env", type=_assignment, action="append", default=[], metavar="NAME=VALUE", help="set for every process")
    add("-o", "--output", type=Path, metavar="FILE.json", help="default: FOLDER/sharing.json")
    return parser


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    add = parser.add_subparsers(dest="step", required=True).add_parser
    choices, peers, building, running = _choice_options(), _peer_options(), _build_options(), _run_options()
    add("all", parents=[choices, peers, building, running], help="build, then run")
    add("build", parents=[choices, peers, building], help="make a folder that can be copied to another machine")
    add("run", parents=[choices, peers, running], help="measure what a folder holds, and report")
    add("share", parents=[choices, building, _sharing_options()], help="run many programs at once, under each policy")
    add("report", help="make the tables and the plot again").add_argument("results", type=Path, metavar="FILE.json")
    options = parser.parse_args()
    if options.step in ("all", "run", "share"):
        options.results = (
            options.output or options.folder / f"{'sharing' if options.step == 'share' else 'results'}.json"
        )
    if options.step != "build" and options.results.suffix != ".json":
        parser.error(f"the name {options.results} must end in .json")
    return options


def _publish(text: str, path: Path, plot: Callable[[Path], str | None]) -> None:
    path.with_suffix(".md").write_text(text, encoding="utf-8")
    print(text)
    if obstacle := plot(path.with_suffix(".png")):
        print(f"no plot: {obstacle}", file=sys.stderr)


def _report(results: Results, path: Path) -> int:
    _publish(markdown(results), path, lambda picture: save_plot(results, picture))
    return 0 if all(run.outcome == "passed" for run in results.runs) else 1


def _report_sharing(measured: record.Record, path: Path) -> int:
    _publish(report.markdown(measured), path, lambda picture: report.save_plot(measured, picture))
    return 1 if any(mix.broken for mix in measured.mixes) else 0


def _build(builds: Sequence[str], programs: Sequence[str], options: argparse.Namespace) -> None:
    settings = Settings(options.cc, options.aira_cc, options.nvcc, options.march, options.gpu_arch, options.cflags)
    build(builds, settings, select(find_programs(), programs), options.folder.resolve(), options.jobs)


def _share(options: argparse.Namespace) -> int:
    programs = options.programs or ["rodinia-parboil"]
    if missing := [name for name in sweep.BUILDS if not (options.folder / name / MANIFEST).exists()]:
        _build(missing, programs, options)
    plan = sweep.Plan(
        programs=programs,
        size=options.size,
        shorten=options.shorten,
        seconds=options.seconds,
        seed=options.seed,
        timeout=options.timeout,
        environment=dict(options.env),
        setups=options.setups,
        launchers=options.launchers,
        cases=options.cases,
        repeats=options.repeats,
        budget=options.budget,
    )
    return _report_sharing(sweep.measure(options.folder.resolve(), plan, options.results), options.results)


def _execute(options: argparse.Namespace) -> int:
    if options.step == "report":
        if "mixes" in read_document(options.results):
            return _report_sharing(record.Record.load(options.results), options.results)
        return _report(Results.load(options.results), options.results)
    if options.step == "share":
        return _share(options)
    folder = options.folder.resolve()
    if options.step in ("all", "build"):
        _build(list(dict.fromkeys(map(build_of, options.peers))), options.programs, options)
    if options.step == "build":
        return 0
    plan = Plan(
        programs=options.programs,
        sizes=options.sizes,
        peers=options.peers,
        threads=options.threads,
        repeats=options.repeats,
        timeout=options.timeout,
        once_over=options.once_over,
        trace=options.trace,
        kernels=options.kernels,
        environment=dict(options.env),
    )
    return _report(measure(folder, plan, options.results), options.results)


def main() -> int:
    """Returns 0 if every run passed, 1 if one did not, and 2 if the command could not do its job."""
    try:
        return _execute(_parse())
    except (BenchError, OSError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("bench: interrupted; `bench report` shows what was measured", file=sys.stderr)
        return 130
