"""What a split moves, and what happens when a device is too small or fails."""

from pathlib import Path

from scenario import Scenario

SOURCE = Path(__file__).parent / "inputs" / "relax.c"
STENCIL, HISTOGRAM = "relax.c:8", "relax.c:23"
DATA = 8 << 20


class Split(Scenario):
    def setUp(self):
        super().setUp()
        self.succeed(["cc", "-O2", "-fopenmp", SOURCE, "-o", "plain"])
        self.succeed(["aira-cc", "-O2", "-fopenmp", SOURCE, "-o", "program"])

    def relax(self, steps, **environment):
        outcome = self.succeed(["./program", str(steps)], environment)
        self.assertEqual(outcome.stdout, self.succeed(["./plain", str(steps)]).stdout)
        return outcome.trace

    def test_an_iterative_kernel_moves_little_more_than_its_halos(self):
        trace = self.relax(200, AIRA_DEVICE=f"cpu+{self.device}")
        self.assertEqual(set(trace.devices(STENCIL)), {f"cpu+{self.device}"})
        self.assertEqual(trace.devices(HISTOGRAM), [self.device])
        share = sum(launch["device_iterations"] / launch["iterations"] for launch in trace.launches(STENCIL))
        self.assertLess(trace.copied("device") + trace.copied("host"), DATA * (4 + share / 3))

    def test_data_streams_through_a_small_device_and_what_fits_stays(self):
        trace = self.relax(10, AIRA_DEVICE=self.device, AIRA_DEVICE_MEMORY="3M")
        self.assertEqual(set(trace.devices()), {self.device})
        self.assertTrue(all(launch["chunks"] > 1 for launch in trace.launches()))
        self.assertLess(trace.copied("device"), 0.9 * 10 * DATA)

    def test_arrays_that_are_filled_stream_one_way_only(self):
        for compiler, name in [("cc", "plain"), ("aira-cc", "program")]:
            self.succeed([compiler, "-O2", "-fopenmp", SOURCE.with_name("stream.c"), "-o", name])
        array = 16 << 20
        trace = self.relax(4, AIRA_DEVICE=self.device, AIRA_DEVICE_MEMORY="12M")
        self.assertEqual(set(trace.devices()), {self.device})
        self.assertLess(trace.copied("device"), 4 * 2 * array * 0.97)
        for share in ("", "0.3"):
            trace = self.relax(3, AIRA_DEVICE=f"cpu+{self.device}", AIRA_DEVICE_MEMORY="12M", AIRA_DEVICE_SHARE=share)
            self.assertEqual(set(trace.devices()), {f"cpu+{self.device}"})
        self.relax(2, AIRA_DEVICE="cpu+emu", AIRA_DEVICE_MEMORY="12M", AIRA_OTHER_DEVICES="1,0")

    def test_chunks_of_a_device_that_fails_run_elsewhere(self):
        trace = self.relax(2, AIRA_DEVICE="cpu+emu", AIRA_OTHER_DEVICES="0, 2")
        self.assertIn("a chunk came back: the emulated device was told to fail", trace.launches()[0]["reason"])

    def test_a_bad_list_of_devices_is_named(self):
        outcome = self.succeed(["./program"], {"AIRA_DEVICE": "cpu+emu", "AIRA_OTHER_DEVICES": "1,,x"})
        self.assertIn("AIRA_OTHER_DEVICES=1,,x is not valid", outcome.stderr)

    def test_the_report_says_why_a_kernel_is_not_split(self):
        report = self.succeed(["aira-partition", "--report=text", SOURCE]).stdout
        self.assertIn(f"{HISTOGRAM}: note: a launch is never split between processors", report)
        self.assertNotIn(f"{STENCIL}: note", report)
