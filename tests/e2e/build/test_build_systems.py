"""Projects build with nothing changed but CC."""

from build_scenario import BuildScenario

MAKEFILE = """\
CFLAGS = @CFLAGS@ @OPENMP_CFLAGS@ -MMD
CC = @CC@
program: main.o weight.o
\t$(CC) $(CFLAGS) $^ -o $@
-include *.d
"""
CONFIGURE = """\
AC_INIT([project], [1])
AC_PROG_CC
AC_OPENMP
CFLAGS="$CFLAGS $OPENMP_CFLAGS"
AC_CHECK_FUNC([no_such_function], [AC_MSG_ERROR([found what does not exist])])
AC_CHECK_FUNC([omp_get_wtime], [], [AC_MSG_ERROR([missed what exists])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
"""
CMAKE = """\
cmake_minimum_required(VERSION 3.20)
project(project C)
find_package(OpenMP REQUIRED)
add_library(weight STATIC weight.c)
target_link_libraries(weight PUBLIC OpenMP::OpenMP_C)
add_executable(program main.c)
target_link_libraries(program weight)
install(TARGETS program)
"""


class BuildSystems(BuildScenario):
    def test_autoconf_and_parallel_make(self):
        self.write("configure.ac", CONFIGURE)
        self.write("Makefile.in", MAKEFILE)
        self.succeed(["autoconf"])
        self.succeed(["./configure", "CC=aira-cc"])
        self.succeed(["make", "-j4"])
        self.assert_offloads("./program")
        self.assertEqual(self.attempt(["make", "--question"]).status, 0)
        self.assertEqual(self.attempt(["make", "--question", "--what-if=weight.h"]).status, 1)

    def test_cmake_and_ninja(self):
        self.write("CMakeLists.txt", CMAKE)
        self.succeed(["cmake", "-B", "out", "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release"], {"CC": "aira-cc"})
        self.succeed(["ninja", "-C", "out"])
        self.assertIn("no work to do", self.succeed(["ninja", "-C", "out"]).stdout)
        self.succeed(["cmake", "--install", "out", "--prefix", self.folder / "installed"])
        self.assert_offloads("installed/bin/program")
