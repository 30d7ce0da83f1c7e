"""`brains/_index.json`. It is edited as text, so that an archive and a restore cancel out."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from aioson.errors import InvalidInput
from aioson.text.index_entries import IndexEntries, IndexEntry
from aioson.text.jsonl import lower_keys
from aioson.text.targets import FOLDERS, Target, nfc
from aioson.workspace import changes
from aioson.workspace.project import Project

PATH = ".aioson/brains/_index.json"

_BETWEEN = re.compile(r"[\s,:]*")


class Index(NamedTuple):
    before: str  # up to and with the `[` of the list of brains
    lead: str
    entries: list[str]
    gap: str
    trail: str
    after: str

    def paths(self) -> list[str | None]:
        return [_path_of(json.loads(entry)) for entry in self.entries]

    def save(self, project: Project) -> None:
        inside = self.lead + self.gap.join(self.entries) + self.trail if self.entries else ""
        changes.write(
            project.join(PATH), [(self.before + inside + self.after).encode()], replace=True
        )


def _path_of(entry: Any) -> str | None:
    known = lower_keys(entry)
    if isinstance(path := known.get("path"), str):
        path = nfc(path.strip().replace("\\", "/").removeprefix("./"))
        below = path.removeprefix(".aioson/").removeprefix("brains/")
        return f"{FOLDERS['brain']}/{below}"
    return Target("brain", nfc(str(known["id"]))).path if "id" in known else None


def _values(text: str, opening: int) -> Iterator[tuple[Any, int, int]]:
    """Each key or value directly inside the bracket at `opening`, with its start and end."""
    decoder, end = json.JSONDecoder(), opening + 1
    while (gap := _BETWEEN.match(text, end)) and text[gap.end()] not in "]}":
        value, end = decoder.raw_decode(text, gap.end())
        yield value, gap.end(), end


def load(project: Project) -> Index | None:
    if not os.path.isfile(project.join(PATH)):
        return None
    try:
        with open(project.join(PATH), encoding="utf-8", newline="") as file:
            text = file.read()
        if not isinstance(json.loads(text.removeprefix("\ufeff")), dict):
            raise ValueError("it is not an object")
        members = list(_values(text, text.index("{")))
        lists = [
            (start, end)
            for (key, _, _), (value, start, end) in zip(members[::2], members[1::2], strict=True)
            if key.lower() == "brains" and isinstance(value, list)
        ]
        if not lists:
            raise ValueError("it has no list `brains`")
    except (ValueError, RecursionError) as error:
        raise InvalidInput("invalid_brain_index", f"{PATH} cannot be read: {error}") from None
    start, end = lists[-1]
    spans = [span for _, *span in _values(text, start)]
    lead, trail = (
        (text[start + 1 : spans[0][0]], text[spans[-1][1] : end - 1]) if spans else ("", "")
    )
    gap = text[spans[0][1] : spans[1][0]] if len(spans) > 1 else ""
    return Index(
        text[: start + 1], lead, [text[a:b] for a, b in spans], gap, trail, text[end - 1 :]
    )


def removal_of(index: Index, target: Target) -> IndexEntries:
    entries: list[IndexEntry] = [
        {"position": position, "text": index.entries[position]}
        for position, path in enumerate(index.paths())
        if path == target.path
    ]
    return {"entries": entries, "lead": index.lead, "gap": index.gap, "trail": index.trail}


def new_entry(index: Index, target: Target) -> IndexEntries:
    """For a brain that was archived elsewhere, so that we never saw its entry."""
    text = json.dumps({"id": target.slug, "path": target.path}, ensure_ascii=False)
    entries: list[IndexEntry] = [{"position": len(index.entries), "text": text}]
    return {"entries": entries, "lead": "", "gap": "", "trail": ""}


def set_listed(project: Project, target: Target, removal: IndexEntries, *, listed: bool) -> None:
    """Doing it twice is doing it once."""
    index = load(project)
    paths = index.paths() if index else []
    if not index or not removal["entries"] or (target.path in paths) == listed:
        return
    entries = [
        entry for entry, path in zip(index.entries, paths, strict=True) if path != target.path
    ]
    for removed in removal["entries"] if listed else ():
        entries.insert(removed["position"], removed["text"])
    if not index.entries:
        index = index._replace(lead=removal["lead"], trail=removal["trail"])
    gap = index.gap or removal["gap"] or "," + (index.lead or " ")
    index._replace(entries=entries, gap=gap).save(project)
