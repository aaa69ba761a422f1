"""Traces to give `aira report`, and a reader for the page that it makes."""

import json
from html.parser import HTMLParser
from pathlib import Path

HOSTILE_NAMES = [
    "<script>document.title='run'</script>.c:1",
    '"><img src=x onerror="document.title=\'run\'">.c:2',
    "</title></style></svg></table><!--.c:3",
    "%s%n &amp; '\\ \u202egalaxy \U0001f680.c:4",
]


def launch(kernel: str, start: float, seconds: float, device: str = "gpu", **more: object) -> str:
    """One line of a trace."""
    event = {"event": "launch", "kernel": kernel, "device": device, "reason": "its data is on the GPU", "threads": 1}
    return json.dumps(event | {"seconds": seconds, "start": start, "pid": 7, "version": 1} | more) + "\n"


def copy(to: str, size: int, start: float, seconds: float, cause: str = "launch", **more: object) -> str:
    """One line of a trace."""
    event = {"event": "copy", "to": to, "bytes": size, "cause": cause}
    return json.dumps(event | {"seconds": seconds, "start": start, "pid": 7, "version": 1} | more) + "\n"


def hostile_trace() -> str:
    """Markup in every field that reaches the page."""
    lines = []
    for start, name in enumerate(HOSTILE_NAMES):
        lines.append(launch(name, start, 0.25, "cpu", reason=name))
        lines.append(launch(name, start + 0.25, 0.25, name))
        lines.append(copy("host", 1, start + 0.5, 0.5, "host access", module=name.replace("/", ""), offset=16))
    return "".join(lines)


class Page(HTMLParser):
    """The tags of a page, its text, and for each section its table rows and list items."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.tags: list[tuple[str, dict[str, str | None]]] = []
        self.text = ""
        self.rows: dict[str, list[list[str]]] = {}
        self._section = ""
        self._in_cell = False
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.append((tag, dict(attrs)))
        if tag == "section":
            self._section = dict(attrs)["id"] or ""
        rows = self.rows.setdefault(self._section, [])
        if tag in ("tr", "li"):
            rows.append([])
        if tag in ("td", "th", "li"):
            rows[-1].append("")
            self._in_cell = True

    def handle_endtag(self, tag: str) -> None:
        self._in_cell &= tag not in ("td", "th", "li")

    def handle_data(self, data: str) -> None:
        self.text += data
        if self._in_cell:
            self.rows[self._section][-1][-1] += data
