"""The pages of `aira report`, as a real browser shows them."""

import json
import re
import shutil
import unittest
from urllib.parse import unquote

from pages import HOSTILE_NAMES, hostile_trace
from scenario import Scenario

BROWSER = [
    *("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"),
    *("--allow-file-access-from-files", "--user-data-dir=profile", "--dump-dom"),
]

# The report may run no script, so it is measured from a page that frames it.
FRAME = """<!doctype html><iframe src="run.html" width="900" style="color-scheme: SCHEME"></iframe><pre></pre>
<script>onload = () => {
    const page = frames[0].document, style = frames[0].getComputedStyle(page.body);
    document.querySelector("pre").textContent = encodeURIComponent(JSON.stringify({
        title: page.title, text: page.body.innerText, ink: style.color, paper: style.backgroundColor,
        overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
        bars: [...page.querySelectorAll("svg rect")].filter(bar => bar.getBoundingClientRect().width > 1).length,
        foreign: page.querySelectorAll("script, img").length,
    }));
};</script>"""


def brightness(colour):
    return sum(map(float, re.findall(r"[\d.]+", colour)[:3])) / (3 * 255)


@unittest.skipUnless(shutil.which("chromium"), "needs Chromium")
class Browser(Scenario):
    def look(self, scheme):
        self.write("run.jsonl", hostile_trace())
        self.succeed(["aira", "report", "run.jsonl"])
        frame = self.write("frame.html", FRAME.replace("SCHEME", scheme))
        shown = self.succeed([*BROWSER, frame.as_uri()], {"HOME": str(self.folder)}).stdout
        seen = json.loads(unquote(re.search("<pre>(.*?)</pre>", shown)[1]))
        self.assertIn("AIRA report", seen["title"])
        self.assertEqual((seen["foreign"], seen["overflow"]), (0, 0))
        self.assertGreaterEqual(seen["bars"], 2 * len(HOSTILE_NAMES))
        for name in HOSTILE_NAMES:
            self.assertIn(name, seen["text"])
        return brightness(seen["paper"]) - brightness(seen["ink"])

    def test_light(self):
        self.assertGreater(self.look("light"), 0.6)

    def test_dark(self):
        self.assertLess(self.look("dark"), -0.6)
