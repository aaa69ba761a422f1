"""How each version of a program is compiled: one toolchain for AIRA and one for each peer."""

import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .documents import BenchError
from .programs import SOURCES, Program

BUILDS = ("openmp", "aira", "cuda", "target")


class MissingToolError(BenchError):
    """This build cannot be made here; the others can."""


@dataclass(frozen=True)
class Settings:
    """What the user chooses about a build."""

    cc: str
    aira_cc: str
    nvcc: str
    march: str
    gpu_arch: str
    cflags: Sequence[str]


@dataclass(frozen=True)
class Toolchain:
    """Compiles one version of every program."""

    compile_c: Sequence[str]
    """For the harness and each main.c. All builds pass the same optimisation flags here."""
    compile_solver: Sequence[str]
    link: Sequence[str]
    solver: str
    """A pattern for the files, in a program's folder, that define solve()."""
    loaded_files: Sequence[Path] = ()
    """Libraries that are opened at run time, which `ldd` does not show."""
    data_folder: Path | None = None
    """What the runtime expects at ../share/aira: its pretrained model."""
    tools: Sequence[Path] = ()
    """Programs that go beside the benchmarks."""

    def solver_sources(self, program: Program) -> list[Path]:
        """Empty if the program has no such version."""
        return sorted(path for path in program.folder.glob(self.solver) if path.name != "main.c")


def output_of(command: Sequence[str]) -> str:
    """What a tool prints; nothing if it is absent, hangs or fails."""
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True, timeout=30).stdout.strip()
    except (OSError, subprocess.SubprocessError):
        return ""


def default_aira_cc() -> str:
    """The one built from these sources, else the installed one."""
    built = SOURCES.parent / "build/bin/aira-cc"
    return str(built) if built.exists() else "aira-cc"


def _require(tool: str) -> str:
    found = shutil.which(tool)
    if not found:
        raise MissingToolError(f"{tool} was not found")
    return found


def _host_flags(settings: Settings) -> list[str]:
    return ["-O3", f"-march={settings.march}", "-fopenmp", *settings.cflags]


def _openmp(settings: Settings) -> Toolchain:
    command = [_require(settings.cc), *_host_flags(settings)]
    return Toolchain(command, command, [*command, "-s"], "*.c")


def _aira(settings: Settings) -> Toolchain:
    compiler = _require(settings.aira_cc)
    command = [compiler, *_host_flags(settings)]
    tree = Path(compiler).resolve().parents[1]
    data = tree / "share/aira" if (tree / "share/aira").is_dir() else None
    tools = [*tree.glob("bin/airad"), *tree.glob("bin/aira")]
    return Toolchain(command, command, [*command, "-s"], "*.c", data_folder=data, tools=tools)


def _cuda(settings: Settings) -> Toolchain:
    nvcc = Path(_require(settings.nvcc))
    command = [str(nvcc), "-O3", "-std=c++17", f"-arch={settings.gpu_arch}"]
    toolkit_libraries = nvcc.resolve().parents[1] / "lib64"
    link = [*command, "-cudart=shared", f"-Xlinker=-s,-rpath,{toolkit_libraries}"]
    return Toolchain(_openmp(settings).compile_c, command, link, "peers/cuda.cu")


def _target(settings: Settings) -> Toolchain:
    host = _openmp(settings).compile_c
    plugin = Path(output_of([host[0], "-print-file-name=libgomp-plugin-nvptx.so.1"]))
    offloader = Path(output_of([host[0], "-print-prog-name=accel/nvptx-none/mkoffload"]))
    if not (plugin.is_absolute() and offloader.is_absolute()):
        raise MissingToolError(f"{settings.cc} cannot offload to NVIDIA GPUs; Debian has gcc-12-offload-nvptx for that")
    # sm_80 is the newest that GCC 12 knows; the driver compiles its PTX for the GPU at hand. The device has neither of
    # the two protections that some distributions turn on.
    command = [*host, "-foffload=nvptx-none", "-foffload-options=nvptx-none=-misa=sm_80", "-foffload-options=-lm"]
    command += ["-fcf-protection=none", "-fno-stack-protector"]
    # GCC 12 would merge sinf(x) and cosf(x) into cexpf, whose result the lanes of a warp then write to one place.
    command += ["-fno-builtin-sinf", "-fno-builtin-cosf"]
    # The plugin works only with the libgomp of its own release.
    libgomp = Path(output_of([host[0], "-print-file-name=libgomp.so.1"]))
    return Toolchain(host, command, [*command, "-no-pie", "-s"], "peers/target.c", loaded_files=[plugin, libgomp])


def find_toolchain(build: str, settings: Settings) -> Toolchain:
    """Raises MissingToolError, saying what to install, if this machine cannot make the build."""
    return {"openmp": _openmp, "aira": _aira, "cuda": _cuda, "target": _target}[build](settings)
