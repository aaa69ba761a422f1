"""The versioned JSON files that the steps hand to each other."""

import json
from pathlib import Path
from typing import Any

VERSION = 1


class BenchError(Exception):
    """Ends the command with this message."""


def write_document(path: Path, content: dict[str, Any]) -> None:
    """Replaces the file in one step, so that an interrupted run leaves the last complete version."""
    draft = path.with_name(path.name + ".part")
    draft.write_text(json.dumps({"version": VERSION, **content}, indent=1) + "\n", encoding="utf-8")
    draft.replace(path)


def read_document(path: Path) -> dict[str, Any]:
    """Refuses what another version wrote."""
    try:
        content = json.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise BenchError(f"{path} is not JSON: {error}") from None
    if not isinstance(content, dict) or content.pop("version", None) != VERSION:
        raise BenchError(f"{path} is not in version {VERSION} of the format")
    return content
