"""What a launch reckons of its own work and parallelism, which placement goes by."""

from scenario import Scenario

PROGRAM = """#include <algorithm>
#include <vector>
int n = 1 << 16, size = 256, parts = 256;
int main() {
    std::vector<float> all(n);
    std::vector<std::vector<float>> rows(parts, std::vector<float>(size));
    float* a = all.data();
#pragma omp parallel for
    for (int t = 0; t < parts; t++) for (int i = t * size; i < (t + 1) * size; i++) a[i] += 1;
#pragma omp parallel for
    for (int t = 0; t < n; t += size) for (int i = t; i < std::min(t + size, n); i++) a[i] += 1;
#pragma omp parallel for
    for (int t = 0; t < parts; t++) for (int i = n * t / parts; i < n * (t + 1) / parts; i++) a[i] += 1;
#pragma omp parallel for
    for (int t = 0; t < parts; t++) for (int i = t * size; i < (t == parts - 1 ? n : (t + 1) * size); i++) a[i] += 1;
#pragma omp parallel for
    for (int t = 0; t < parts; t++) for (float& value : rows[t]) value += 1;
}
"""
SWEEP = """double u[100][100][100];
int n = 90;
void sweep(int to, int from, int far) {
#pragma omp parallel for
    for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) u[j][to][k] -= u[j][from][k] * u[j][far][k];
}
int main() { sweep(3, 4, 5); }
"""


class Estimates(Scenario):
    def launches_of(self, source):
        self.write("a.cpp", source)
        self.succeed(["aira-c++", "-O2", "-fopenmp", "a.cpp", "-o", "a"])
        return self.succeed(["./a"], {"AIRA_DEVICE": self.device, "AIRA_PROFILE": "1"}).trace.launches()

    def test_rows_that_variables_choose_get_a_thread_for_each_cell(self):
        self.assertEqual([launch["features"]["device_items"] for launch in self.launches_of(SWEEP)], [90 * 90])

    def test_the_ways_to_divide_an_array_count_alike(self):
        launches = self.launches_of(PROGRAM)
        self.assertEqual(len(launches), 5)
        for launch in launches:
            with self.subTest(launch["kernel"]):
                self.assertAlmostEqual(launch["features"]["float_operations"], 256, delta=2)
                self.assertAlmostEqual(launch["features"]["device_items"], 1 << 16, delta=512)
