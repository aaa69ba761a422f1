"""What the tests of aira-cc share: a small program in two files, and ways to check what became of it."""

from scenario import Scenario

MAIN = """\
#include <stdio.h>
#include "weight.h"
int main(void) {
    long sum = 0;
    int i;
#pragma omp parallel for reduction(+ : sum)
    for (i = 0; i < 100; i++)
        sum += weight(i);
    printf("%ld\\n", sum);
    return 0;
}
"""
WEIGHT = '#include "weight.h"\nint weight(int i) { return 2 * i; }\n'
ALONE = MAIN.replace('#include "weight.h"', "#define weight(i) (2 * (i))")
ANSWER = "9900\n"


class BuildScenario(Scenario):
    """Starts with main.c, which calls weight.c, and alone.c, which needs nothing. Both have a kernel on line 6."""

    def setUp(self):
        super().setUp()
        self.write("main.c", MAIN)
        self.write("weight.c", WEIGHT)
        self.write("weight.h", "int weight(int i);\n")
        self.write("alone.c", ALONE)

    def assert_offloads(self, program="./a.out", kernel=None):
        outcome = self.succeed([program], {"AIRA_DEVICE": self.device})
        self.assertEqual(outcome.stdout, ANSWER)
        self.assertEqual(outcome.trace.devices(kernel), [self.device], outcome.trace.events)

    def assert_runs_without_aira(self, program="./a.out"):
        outcome = self.succeed([program], {"AIRA_DEVICE": self.device})
        self.assertEqual((outcome.stdout, outcome.stderr, outcome.trace.events), (ANSWER, "", []))

    def files(self):
        return {str(path.relative_to(self.folder)) for path in self.folder.rglob("*")}

    def assert_like_host(self, arguments, host="cc", stdin=""):
        """Both compilers print the same, end the same, and make the same files. Dependency files are equal."""
        results = []
        for compiler in (host, "aira-cc"):
            before = self.files()
            outcome = self.attempt([compiler, *arguments], {"AIRA_CC": host}, stdin)
            made = {name: self.folder / name for name in self.files() - before}
            contents = {name: path.read_text() if path.suffix == ".d" else None for name, path in made.items()}
            results.append((outcome.status, outcome.stdout, outcome.stderr, contents))
            for path in made.values():
                path.unlink()
        self.assertEqual(results[1], results[0], arguments)
        return results[0][0]
