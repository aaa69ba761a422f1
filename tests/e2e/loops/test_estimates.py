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


class Estimates(Scenario):
    def test_the_ways_to_divide_an_array_count_alike(self):
        self.write("a.cpp", PROGRAM)
        self.succeed(["aira-c++", "-O2", "-fopenmp", "a.cpp", "-o", "a"])
        launches = self.succeed(["./a"], {"AIRA_DEVICE": self.device, "AIRA_PROFILE": "1"}).trace.launches()
        self.assertEqual(len(launches), 5)
        for launch in launches:
            with self.subTest(launch["kernel"]):
                self.assertAlmostEqual(launch["features"]["float_operations"], 256, delta=2)
                self.assertAlmostEqual(launch["features"]["device_items"], 1 << 16, delta=512)
