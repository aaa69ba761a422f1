"""Random loop nests and clauses offload, and agree with the plain compiler."""

import differential
import random_blocks
import random_chunks
import random_nests
import random_planes
import random_sweeps
from expectations import read_expectations
from scenario import Scenario


class RandomNests(Scenario):
    def check(self, source):
        test = read_expectations(self.write("nests.c", source))
        differential.build(test, self.tree, self.folder)
        faults = differential.check(test, self.device, self.folder, self.folder)
        self.assertFalse(faults, "\n".join(faults))

    def test_fixed_seeds(self):
        for seed in (1, 2):
            with self.subTest(f"tests/support/random_nests.py {seed}"):
                self.check(random_nests.random_test(seed, 12))

    def test_arrays_that_are_divided_by_hand(self):
        self.check(random_chunks.random_test(1, 24))

    def test_planes_whose_rows_may_overlap(self):
        self.check(random_planes.random_test(1, 24))

    def test_stencils_whose_steps_are_fused(self):
        self.check(random_sweeps.random_test(1, 10))

    def test_small_blocks_that_are_reworked_in_place(self):
        self.check(random_blocks.random_test(1, 8))
        self.assertIn(
            "written out", self.succeed(["aira-partition", "--report=text", "nests.c", "--", "-fopenmp"]).stdout
        )
