"""Components and variants of the user's own."""

from pathlib import Path

from scenario import Scenario

SOURCE = Path(__file__).parent / "inputs" / "variants.c"
EXAMPLE = Path(__file__).parents[3] / "examples" / "sorting.cpp"
SAID = "unknown: 0\ntrained: {}\nknown: 1\nchain: 0\nunsuited: -1\nmean: 5\n"


class Variants(Scenario):
    def build(self, compiler, source):
        library = self.tree / "lib"
        flags = ["-O2", "-Wall", "-Wextra", "-Werror", f"-I{self.tree}/include", f"-Wl,-rpath,{library}"]
        self.succeed([compiler, *flags, source, "-o", "program", f"-L{library}", "-laira"])

    def test_conditions_refusals_training_and_division(self):
        self.build("cc", SOURCE)
        for environment, trained, devices in (
            ({"AIRA_DEVICE": "cpu"}, 1, ["cpu"] * 3),
            ({"AIRA_DEVICE": "emu"}, 2, ["emu", "emu", "cpu"]),
            ({"AIRA_DEVICE": "cpu+emu"}, 2, ["cpu+emu", "cpu+emu", "cpu"]),
            ({"AIRA_DEVICE": "emu", "AIRA_DEVICE_MEMORY": "512K"}, 1, ["emu", "emu", "cpu"]),
        ):
            with self.subTest(environment):
                outcome = self.succeed(["./program"], environment)
                self.assertEqual(outcome.stdout, SAID.format(trained))
                self.assertEqual(outcome.trace.devices("add"), devices)

    def test_short_calls_follow_the_last_to_their_library_unless_they_are_traced(self):
        self.build("cc", SOURCE)
        command = ["./program", "library"]
        self.assertEqual(self.succeed(command).stdout, "499500, asked always\n")
        self.assertEqual(self.succeed(command, {"AIRA_TRACE": ""}).stdout, "499500, asked now and then\n")

    def test_independent_calls_of_a_chain_run_at_once_and_others_keep_their_order(self):
        self.build("cc", SOURCE.with_name("chains.c"))
        both = {"AIRA_DEVICE": "cpu+emu"}
        self.assertEqual(self.succeed(["./program", "meet"], both).stdout, "2 calls met\n")
        outcome = self.succeed(["./program", "random"], both)
        self.assertEqual(outcome.stdout, "0 wrong\n")
        beside = [launch["device"] for launch in outcome.trace.launches() if "beside" in launch["reason"]]
        self.assertGreater(min(beside.count("cpu"), beside.count("emu")), 200)

    def test_the_example_sorts_and_lists_its_variants(self):
        self.build("c++", EXAMPLE)
        launches = self.succeed(["./program", "3"]).trace.launches("sort")
        self.assertEqual(len(launches), 12)
        self.assertNotIn("counting", [launch["variant"] for launch in launches[2::4] + launches[3::4]])
        listed = self.succeed(["aira", "variants", "program"]).stdout.splitlines()
        self.assertEqual([line.split()[1] for line in listed[1:]], ["comparing", "counting", "digits"])
