"""`aira report`. test_browser.py opens its pages in a browser."""

import json
import re

from pages import HOSTILE_NAMES, Page, copy, hostile_trace, launch
from scenario import REPOSITORY, Scenario

MIB = 1 << 20
RUN = "".join(
    [
        launch(
            "a.c:1",
            100,
            1,
            "cpu",
            reason="savings of 10 ms do not yet pay the 270 ms of going to the GPU",
            cause="warm-up",
        ),
        launch(
            "a.c:1",
            101,
            1,
            "cpu",
            reason="savings of 0.2 s do not yet pay the 270 ms of going to the GPU",
            cause="warm-up",
        ),
        copy("device", 8 * MIB, 102, 0.25),
        launch(
            "b.c:2", 102, 0.5, "cpu", reason="it calls rand(), whose state lives on the host", cause="obstacle", pid=8
        ),
        launch("a.c:1", 102, 1, transfer_seconds=0.25),
        copy("host", 3 * MIB, 103, 1.5, "host access"),
        launch("b.c:2", 105, 5, "cpu", reason="it calls rand(), whose state lives on the host", cause="obstacle"),
    ]
)

READER = """#include <stdio.h>
double a[9];
__attribute__((noinline)) double peek(void) { return a[3]; }
int main(void) { printf("%p", (void*)peek); }
"""


class Report(Scenario):
    def page(self, trace, name="run.jsonl"):
        self.write(name, trace)
        self.outcome = self.succeed(["aira", "report", "-o", "out.html", "--", name])
        return Page(self.folder / "out.html")

    def refusal(self, *words, status=1):
        outcome = self.attempt(["aira", "report", *words])
        self.assertEqual(outcome.status, status)
        return outcome.stderr

    def test_a_real_run(self):
        self.succeed(["aira-cc", "-O2", "-fopenmp", REPOSITORY / "examples/galaxy.c", "-o", "galaxy", "-lm"])
        self.succeed(["./galaxy", "500", "3"], {"AIRA_DEVICE": self.device, "AIRA_TRACE": "my run.jsonl"})
        self.assertEqual(self.succeed(["aira", "report", "my run.jsonl"]).stdout, "my run.html\n")
        page = Page(self.folder / "my run.html")
        launches = {row[0]: row[3] for row in page.rows["kernels"][1:] if len(row) > 1}
        self.assertEqual(launches, {"galaxy.c:28": "1", "galaxy.c:37": "3", "galaxy.c:50": "3", "galaxy.c:58": "1"})
        self.assertIn("long double", page.text)

        for variables, cause in [
            ({"CUDA_VISIBLE_DEVICES": ""}, "no GPU"),
            ({"AIRA_DEVICE": "cpu"}, "forced"),
            ({"OMP_NUM_THREADS": "1"}, "one thread"),
        ]:
            launches = self.succeed(["./galaxy", "50", "1"], variables).trace.launches()
            self.assertEqual([each["cause"] for each in launches], [cause] * 3 + ["obstacle"])

    def test_times_transfers_and_reasons_are_added_up_by_kernel(self):
        page = self.page(RUN)
        self.assertEqual(
            page.rows["kernels"][1:],
            [
                ["b.c:2", "5.50 s", "55%", "2", "2.75 s", "0", "0 B", "0 B"],
                ["cpu, 2 launches, 5.50 s: it calls rand(), whose state lives on the host"],
                ["a.c:1", "3.00 s", "30%", "3", "1.00 s", "250 ms", "8.00 MiB", "0 B"],
                ["cpu, 2 launches, 2.00 s: savings of 0.2 s do not yet pay the 270 ms of going to the GPU"],
                ["gpu, 1 launch, 1.00 s: its data is on the GPU"],
            ],
        )
        self.assertEqual(page.rows["host"][1:], [["host code after a.c:1", "1.50 s", "3.00 MiB", "1"]])
        self.assertIn("Between kernels5%", page.text)

    def test_the_timeline_has_a_lane_for_each_device(self):
        page = self.page(launch("a.c:1", 5, 1, "cpu") + launch("b.c:2", 7, 2, "cpu+gpu"))
        shapes = [
            fields["aria-label"] if tag == "svg" else (fields["class"], fields["x"], fields["width"], fields["height"])
            for tag, fields in page.tags
            if tag in ("svg", "rect") and fields.get("height") != "4"
        ]
        split = ("k0", "500", "500", "40")
        self.assertEqual(shapes, ["CPU", ("k1", "0", "250", "40"), split, "GPU", split])

    def advice(self, trace):
        return [row[0].partition(" at most")[0] for row in self.page(trace).rows["advice"]]

    def test_the_three_largest_gains_come_first(self):
        self.assertEqual(
            self.advice(RUN),
            [
                "Make b.c:2 fit for the GPU",
                "Keep AIRA_HISTORY between runs",
                "Move the work of host code after a.c:1 into a parallel loop",
            ],
        )

    def test_each_other_kind_of_advice(self):
        for trace, expected in [
            (launch("a.c:1", 0, 1), []),
            (launch("a.c:1", 0, 1, "cpu", cause="choice"), []),
            (launch("a.c:1", 0, 1, "cpu", cause="of a later release"), []),
            (launch("a.c:1", 0, 1, "cpu", cause="no GPU"), ["Run where there is a GPU"]),
            (launch("a.c:1", 0, 1, "cpu", cause="forced"), ["Unset AIRA_DEVICE"]),
            (launch("a.c:1", 0, 1, "cpu", cause="one thread"), ["Allow more than one thread"]),
            (launch("a.c:1", 0, 1) + launch("a.c:1", 5, 1), ["Shorten the serial code between kernels"]),
            (launch("a.c:1", 0, 1, transfer_seconds=0.9) * 2, ["Let the data of a.c:1 stay on the device"]),
            (copy("host", 1, 0, 1, "eviction"), ["Keep less data on the device at once"]),
            ("".join(launch("a.c:1", i / 1e5, 1e-5) for i in range(1000)), ["Give a.c:1 more work a launch"]),
        ]:
            self.assertEqual(self.advice(trace), expected)

    def test_host_accesses_are_given_their_lines(self):
        self.write("my reader.c", READER)
        self.succeed(["cc", "-O1", "-g", "-no-pie", "my reader.c", "-o", "my reader"])
        address, module = int(self.succeed(["./my reader"]).stdout, 16), str(self.folder / "my reader")
        trace = "".join(copy("host", MIB, 0, 1, "host access", module=module, offset=address + i) for i in (0, 0, 1))
        trace += copy("host", MIB, 0, 1, "host access", module="/gone/libx.so", offset=255)
        self.assertEqual(
            self.page(trace).rows["host"][1:],
            [["my reader.c:3, in peek", "3.00 s", "3.00 MiB", "3"], ["libx.so+0xff", "1.00 s", "1.00 MiB", "1"]],
        )

    def test_names_stay_text(self):
        harmless = {tag for tag, _ in self.page(RUN).tags}
        page = self.page(hostile_trace(), "-<b onclick=x>.jsonl")
        self.assertEqual({tag for tag, _ in page.tags}, harmless)
        self.assertEqual([name for _, fields in page.tags for name in fields if re.match("on|src|href", name)], [])
        self.assertEqual([row[0] for row in page.rows["kernels"][1:] if len(row) > 1], HOSTILE_NAMES)
        self.assertIn("AIRA report: -<b onclick=x>.jsonl", page.text)

    def test_the_page_is_bounded_whatever_the_trace_holds(self):
        junk = "<" * 700
        self.write(
            "big.jsonl",
            "".join(launch(f"{i % 300}{junk}", i, 0.9, junk, reason=f"r{i}{junk}") for i in range(3000)),
        )
        self.succeed(["aira", "report", "big.jsonl"])
        self.assertLess((self.folder / "big.html").stat().st_size, 10e6)
        self.assertIn("Not shown: 100 shorter kernels", (self.folder / "big.html").read_text())

    def test_a_trace_that_is_cut_short_or_damaged_opens_and_says_so(self):
        page = self.page(RUN[:-20])
        self.assertIn("cut short", page.text)
        self.assertIn("cut short", self.outcome.stderr)
        self.assertEqual(page.rows["kernels"][1][:2], ["a.c:1", "3.00 s"])
        self.assertIn("cut short", self.page(RUN[:30]).text)
        self.assertIn("holds no launches", self.page("").text)

        bad = ["warning: hello\n", launch("c.c:3", 0, -1), launch("c.c:3", 1e300, 1), "[" * 100000 + "\n"]
        bad.append(launch("c.c:3\udc00", 0, 1))
        page = self.page(RUN + "".join(bad) + RUN)
        self.assertIn("left out: 5, the first being line 8", page.text)
        self.assertNotIn("c.c:3", page.text)

    def test_windows_line_ends_and_what_later_versions_may_add_change_nothing(self):
        expected = self.page(RUN).text
        extended = RUN.replace('"version"', '"more": {"seconds": [1, "x"], "kernel": "no"}, "version"')
        self.assertEqual(self.page(("\ufeff" + extended + '\n{"event": "new"}\n').replace("\n", "\r\n")).text, expected)

    def test_mistakes_are_named_and_nothing_is_lost(self):
        self.write("run.html", RUN)
        self.write("text", "hello\n" * 5)
        self.write("later", launch("a.c:1", 0, 1, version=2))
        self.assertIn("would replace the trace", self.refusal("run.html", status=2))
        self.assertIn("No such file", self.refusal("missing"))
        self.assertIn("is a folder", self.refusal(".", "-o", "x"))
        self.assertIn("not a trace", self.refusal("text", "-o", "run.html"))
        self.assertIn("later version", self.refusal("later"))
        self.assertIn("limit of 1 MiB", self.refusal("/dev/zero", "-o", "x"))
        self.assertIn("no/x: cannot write", self.refusal("run.html", "-o", "no/x"))
        self.assertIn("not 'pdf'", self.refusal("run.html", "--format=pdf", status=2))
        self.assertIn("-o needs a value", self.refusal("run.html", "-o", status=2))
        self.assertIn("no trace", self.refusal(status=2))
        self.assertEqual((self.folder / "run.html").read_text(), RUN)

    def test_perfetto_gets_every_event_and_no_overlap_on_a_track(self):
        trace = launch(HOSTILE_NAMES[1], 1, 2, "cpu") + launch("b.c:2", 2, 2, "cpu") + copy("host", 9, 4, 1e-6)
        output = self.succeed(["aira", "report", "-", "--format", "perfetto"], stdin=trace).stdout
        events = json.loads(output)["traceEvents"]
        tracks = {event["tid"]: event["args"]["name"] for event in events if event["ph"] == "M"}
        self.assertEqual(len(tracks), 3)
        self.assertEqual(
            [(e["name"], e["ts"], e["dur"], e["pid"], tracks[e["tid"]]) for e in events if e["ph"] == "X"],
            [(HOSTILE_NAMES[1], 1e6, 2e6, 7, "CPU"), ("b.c:2", 2e6, 2e6, 7, "CPU"), ("launch", 4e6, 1, 7, "To host")],
        )
