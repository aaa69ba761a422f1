"""Open MPI over aira-cc, with buffers whose newest copy is on the device."""

import shutil
import unittest
from pathlib import Path

from scenario import Scenario

INPUTS = Path(__file__).parent / "inputs"
MPIRUN = ["mpirun", "-n", "2", "--oversubscribe", "--bind-to", "none", "--allow-run-as-root"]
LOCAL = {"OMPI_MCA_pml": "ob1", "OMPI_MCA_oob_tcp_if_include": "lo", "OMPI_MCA_btl_tcp_if_include": "lo"}
SHARED_MEMORY = LOCAL | {"OMPI_MCA_btl": "self,vader", "OMPI_MCA_btl_vader_single_copy_mechanism": "cma"}
TCP = LOCAL | {"OMPI_MCA_btl": "self,tcp"}


@unittest.skipUnless(shutil.which("mpicc") and shutil.which("ompi_info"), "needs Open MPI")
class Mpi(Scenario):
    def build(self, source, *flags):
        command = ["mpicc", "-O2", "-fopenmp", *flags, INPUTS / source, "-o"]
        self.succeed([*command, "plain"])
        self.succeed([*command, "aira"], {"OMPI_CC": "aira-cc"})

    def assert_same(self, transport, *arguments):
        expected = self.succeed([*MPIRUN, "./plain", *arguments], transport)
        outcome = self.succeed([*MPIRUN, "./aira", *arguments], transport | {"AIRA_DEVICE": self.device})
        self.assertEqual((outcome.stdout, outcome.stderr), (expected.stdout, expected.stderr))
        self.assertEqual(set(outcome.trace.devices()), {self.device})
        self.assertEqual(len({launch["pid"] for launch in outcome.trace.launches()}), 2)
        return outcome.trace

    def test_a_halo_exchange_moves_only_the_halos(self):
        self.build("halo.c")
        trace = self.assert_same(SHARED_MEMORY)
        row, steps = 4096 * 8, 10
        self.assertGreaterEqual(trace.copied("host"), 2 * steps * 2 * row)
        self.assertLess(trace.copied("host"), 2 * steps * 6 * row)
        self.assertLess(trace.copied("device"), 2 * (2 * 66 + steps * 6) * row)

    def test_each_kind_of_call(self):
        self.build("calls.c", "-Wl,-z,now")
        self.assert_same(SHARED_MEMORY, "one-sided")
        self.assert_same(TCP)

    def test_a_position_dependent_program_that_takes_the_address_of_a_call(self):
        self.build("calls.c", "-fno-pie", "-no-pie")
        self.assert_same(SHARED_MEMORY)
