"""`cmake --install`, and what a user finds in the prefix."""

import re
import shutil
import unittest
from pathlib import Path

from scenario import REPOSITORY, Scenario

API = REPOSITORY / "tests/compatibility/0.1/api.c"
COMPONENTS = API.with_name("components.c")
API_OUTPUT = "device 2, some threads, 123456 bytes\n"
EMULATED = {"AIRA_DEVICE": "emu"}

# Programs that are already linked need these. Taking one away calls for a new major version.
PROMISED = {
    *(
        "aira_get_alloc",
        "aira_get_size",
        "aira_notify",
        "aira_set_goal",
        "aira_offer_versions",
        "aira_chosen_version",
        "aira_image_add",
        "aira_image_remove",
    ),
    *("aira_loop_begin", "aira_loop_end", "aira_region_begin", "aira_region_end"),
    *("aira_region_join", "aira_region_leave", "aira_trip", "aira_variant_add", "aira_variant_remove"),
    *("aira_array_take", "aira_array_release"),
    *("aira_call_component", "aira_call_chain", "aira_call_library", "aira_train"),
    *("aira_model_record", "aira_model_predict", "aira_marked_begin", "aira_marked_end"),
}

PRODUCT = """#include <cblas.h>
#include <stdio.h>
int main(void) {
    double a = 6, b = 7, c = 0;
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, 1, 1, 1, 1, &a, 1, &b, 1, 0, &c, 1);
    printf("%g\\n", c);
}
"""

PROJECT = f"""
cmake_minimum_required(VERSION 3.20)
project(user C)
find_package(Aira 0.1 REQUIRED)
if(NOT EXISTS "${{Aira_C_COMPILER}}")
    message(FATAL_ERROR "no compiler")
endif()
add_executable(user "{API}")
target_compile_definitions(user PRIVATE AGAINST_THE_HEADER)
target_link_libraries(user PRIVATE Aira::aira)
"""


class Installing(Scenario):
    def install(self, name, *options):
        self.succeed(["cmake", "--install", self.tree, "--prefix", self.folder / name, *options])
        return self.folder / name

    def test_a_moved_prefix_builds_programs_in_every_way(self):
        prefix = self.install("first").rename(self.folder / "moved prefix")
        for file in [*(prefix / "bin").iterdir(), *(prefix / "lib").rglob("lib*.so*")]:
            self.assertNotIn(str(self.tree), self.attempt(["readelf", "--dynamic", file]).stdout, file)

        example = prefix / "share/doc/aira/examples/galaxy.c"
        self.succeed([prefix / "bin/aira-cc", "-O2", "-fopenmp", example, "-o", "galaxy", "-lm"])
        self.assertIn(str(prefix / "lib/libaira.so.0"), self.succeed(["ldd", "galaxy"]).stdout)
        self.assertEqual(self.succeed(["./galaxy", "50", "2"], EMULATED).trace.devices("galaxy.c:37"), ["emu"] * 2)

        # pkg-config cannot quote a space inside a linker flag.
        plain = prefix.rename(self.folder / "third")
        script = "eval \"cc '$0' $(pkg-config --cflags --libs aira) -o old\""
        self.succeed(["sh", "-c", script, API], {"PKG_CONFIG_PATH": str(plain / "lib/pkgconfig")})
        self.assertEqual(self.succeed(["./old"], EMULATED).stdout, API_OUTPUT)
        self.succeed(["sh", "-c", script, COMPONENTS], {"PKG_CONFIG_PATH": str(plain / "lib/pkgconfig")})
        self.assertEqual(self.succeed(["./old"], EMULATED).stdout, "0.25 s, status 0, last 5000\n")
        plain.rename(prefix)

        for header in ["aira.h", "component.h", "component.hpp", "policy.hpp", "wrap.h"]:
            language = ["c++", "-std=c++20"] if header.endswith("pp") else ["c", "-D_GNU_SOURCE"]
            flags = ["-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-I", prefix / "include"]
            self.succeed(["cc", *flags, "-x", *language, "-"], stdin=f"#include <aira/{header}>\n")
        self.write("blur.h", "void blur(int n, const float* in, float* out);")
        self.succeed([prefix / "bin/aira-wrap", "blur.h", API.with_name("blur.toml"), "-o", "blur.c"])
        self.succeed(["cc", "-shared", "-fPIC", "-I", prefix / "include", "blur.c", "-o", "blur.so"])

        self.write("user/CMakeLists.txt", PROJECT)
        self.succeed(["cmake", "-S", "user", "-B", "built", f"-DCMAKE_PREFIX_PATH={prefix}"])
        self.succeed(["cmake", "--build", "built"])
        self.assertEqual(self.succeed(["built/user"], EMULATED).stdout, API_OUTPUT)

    def test_the_runtime_and_the_daemon_need_no_part_of_the_compiler(self):
        self.install("small", "--component", "runtime", "--strip")
        prefix = self.install("small", "--component", "daemon", "--strip")
        self.assertEqual({path.name for path in (prefix / "bin").iterdir()}, {"aira", "airad"})
        for file in [*(prefix / "bin").iterdir(), *(prefix / "lib").rglob("lib*.so*")]:
            self.assertNotRegex(self.succeed(["ldd", file]).stdout, "LLVM|clang|opencv|not found")
        self.assertRegex(self.attempt([prefix / "bin/aira", "doctor"]).stdout, "(?s)ok +runtime.*aira-cc is not inst")
        self.write("product.c", PRODUCT)
        self.succeed(["cc", "product.c", "-o", "product", "-lblas"])
        outcome = self.succeed([prefix / "bin/aira", "run", "--", "./product"], EMULATED)
        self.assertEqual((outcome.stdout, outcome.trace.devices("cblas_dgemm")), ("42\n", ["emu"]))
        self.assertEqual(
            (prefix / "share/doc/aira-runtime/copyright").read_text(), (REPOSITORY / "LICENSE").read_text()
        )


class Library(Scenario):
    def exported(self, library):
        lines = self.succeed(["nm", "--dynamic", "--defined-only", library]).stdout.splitlines()
        return {line.split()[-1].partition("@")[0] for line in lines}

    def test_it_exports_its_interface_and_its_stand_ins_for_libc_and_nothing_else(self):
        library = self.tree / "lib/libaira.so"
        self.assertIn("soname: [libaira.so.0]", self.succeed(["readelf", "--dynamic", library]).stdout)
        libc = self.succeed(["cc", "-print-file-name=libc.so.6"]).stdout.strip()
        own = self.exported(library) - self.exported(libc)
        self.assertEqual(PROMISED - own, set())
        headers = "".join(header.read_text() for header in (self.tree / "include/aira").iterdir())
        self.assertEqual(own - set(re.findall(r"\b(aira_\w+)\(", headers)), set())

    def test_plug_ins_export_only_the_functions_that_they_take_over(self):
        plug_ins = {path.stem: self.exported(path) for path in (self.tree / "lib/aira").glob("*/*.so")}
        self.assertGreater(plug_ins["libaira-blas"], {"dgemm_", "cblas_dgemm"})
        patterns = {"libaira-blas": r"(scipy_)?(cblas_)?[sdcz][a-z0-9]{3,5}(_|_?64_?)?", "libaira-fftw": r"fftwf?_\w+"}
        for name, symbols in plug_ins.items():
            self.assertEqual([each for each in symbols if not re.fullmatch(patterns.get(name, ""), each)], [], name)


class Help(Scenario):
    def test_each_command_gives_the_same_version(self):
        names = ["aira", "airad", "aira-features", "aira-partition", "aira-train", "aira-wrap"]
        version = self.succeed(["aira", "--version"]).stdout.split()[1]
        self.assertRegex(version, r"^\d+\.\d+\.\d+$")
        for name in names:
            self.assertEqual(self.succeed([name, "--version"]).stdout, f"{name} {version}\n")

    def test_man_pages_and_help_name_the_same_options(self):
        def options(text):
            return set(re.findall(r"--[a-z][a-z-]+", re.sub(r"(?is)example:.*?\n\n|examples.*", "", text))) - {
                "--help",
                "--version",
            }

        for page in ["man1/aira.1", "man8/airad.8", "man1/aira-features.1", "man1/aira-wrap.1"]:
            manual = (self.tree / "share/man" / page).read_text().replace("\\-", "-")
            self.assertEqual(options(manual), options(self.succeed([Path(page).stem, "--help"]).stdout), page)

    @unittest.skipUnless(shutil.which("groff"), "needs groff")
    def test_man_pages_format_without_warnings(self):
        pages = list((self.tree / "share/man").glob("*/*"))
        self.assertCountEqual([page.stem for page in pages], [path.name for path in self.tree.glob("bin/aira*")])
        for page in pages:
            outcome = self.succeed(["groff", "-man", "-ww", "-Tascii", page])
            self.assertEqual(outcome.stderr, "", page)
            self.assertIn("SYNOPSIS", re.sub(".\b", "", outcome.stdout))

    def complete(self, line):
        script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _aira "$1"; echo "${COMPREPLY[@]}"'
        source = self.tree / "share/bash-completion/completions" / line.split()[0]
        return self.succeed(["bash", "-c", script, source, *line.split(" ")]).stdout.split()

    def test_completion(self):
        self.assertEqual(self.complete("aira r"), ["report", "run"])
        self.assertEqual(self.complete("aira top --"), ["--interval", "--once"])
        self.assertEqual(self.complete("aira report --format p"), ["perfetto"])
        self.assertEqual(self.complete("aira run -- ls --"), [])
        self.assertEqual(self.complete("aira-train ev"), ["evaluate", "evaluate-flags"])
        self.assertEqual(self.complete("aira-c++ --aira-st"), ["--aira-strict"])
        self.assertEqual(self.complete("aira-wrap --o"), ["--output"])
        self.assertIn("--metrics", self.complete("airad --m"))
        listed = self.succeed(["airad", "--help"]).stdout.partition("--policy NAME")[2].splitlines()[0]
        self.assertEqual(set(self.complete("airad --policy ")), set(listed.replace(",", "").split()))
