"""Random loop nests and clauses offload, and agree with the plain compiler."""

import differential
from expectations import read_expectations
from random_nests import random_test
from scenario import Scenario


class RandomNests(Scenario):
    def test_fixed_seeds(self):
        for seed in (1, 2):
            with self.subTest(f"tests/support/random_nests.py {seed}"):
                test = read_expectations(self.write("nests.c", random_test(seed, 12)))
                differential.build(test, self.tree, self.folder)
                faults = differential.check(test, self.device, self.folder, self.folder)
                self.assertFalse(faults, "\n".join(faults))
