"""The table in `features.md`. It is edited as text, so that every other byte stays."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from aioson.errors import InvalidInput
from aioson.text import problems
from aioson.text.targets import nfc

PATH = ".aioson/context/features.md"
STATUSES = {"PASS": "done", "FAIL": "qa_failed", "ABANDONED": "abandoned"}
EMPTY = "# Features\n\n| slug | status | started | completed |\n|---|---|---|---|\n"

_LINE = re.compile(r"[^\r\n]+")
_PIPE = re.compile(r"(?<!\\)\|")
_COMMENT = re.compile(r"^[^|`\n]*?<!--.*?-->", re.DOTALL | re.MULTILINE)
_FENCE = re.compile(r"^(```|~~~).*?^\1", re.DOTALL | re.MULTILINE)
_LINK = re.compile(r"\[([^\]]*)\]\([^)]*\)")


class Row(NamedTuple):
    """A row of the table, the header and its ruler included."""

    start: int
    end: int
    pieces: list[str]  # the line, split at its pipes
    columns: dict[str, int]
    is_feature: bool

    def cell(self, column: str) -> str:
        place = self.columns.get(column, len(self.pieces))
        return _plain(self.pieces[place]) if place < len(self.pieces) else ""


def _plain(cell: str) -> str:
    bare = cell.strip(" \t\u00a0\ufeff`*").replace("\\|", "|")
    return nfc(link[1].strip("`") if (link := _LINK.fullmatch(bare)) else bare)


def read(path: str) -> bytes | None:
    with suppress(FileNotFoundError), open(path, "rb") as file:
        return file.read()
    return None


def decode(raw: bytes | None) -> str:
    """Prose in another encoding does no harm, since its bytes stay as they are."""
    text = (raw or b"").decode(errors="surrogateescape")
    if why := problems.in_text(text):
        raise InvalidInput("invalid_features", f"{PATH} {why}")
    return text


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _visible(text: str) -> str:
    """The text with comments and code blocks blanked out, and everything else in its place."""

    def blank(found: re.Match[str]) -> str:
        return "\n" * len(found[0])

    text = _FENCE.sub(blank, text)
    closed = text.rfind("-->") + 3  # so that no opening is searched to the end in vain
    return _COMMENT.sub(blank, text[:closed]) + text[closed:]


def _rows(text: str) -> Iterator[Row]:
    visible = _visible(text)
    columns: dict[str, int] = {}
    header: list[str] = []
    end = 0
    for line in _LINE.finditer(visible):
        pieces = _PIPE.split(line[0])
        cells = [_plain(piece).lower() for piece in pieces]
        is_ruler = not line[0].strip("|-: \t")
        is_apart = visible.count("\n", end, line.start()) > 1
        is_header = "status" in cells and (
            "slug" in cells or ("feature" in cells and _starts_table(visible, line.end()))
        )
        end = line.end()
        if len(pieces) == 1:
            columns = columns if is_ruler else {}
            continue
        if is_header:
            header, columns = cells, {name: place for place, name in enumerate(cells)}
            columns.setdefault("slug", columns.get("feature", 0))
        elif is_apart and columns:  # a stray blank line, unless prose or another table follows it
            is_row = len(cells) == len(header) if header[0] else not cells[0]
            columns = columns if is_row and (is_ruler or not _starts_table(visible, end)) else {}
        if columns:
            yield Row(line.start(), end, pieces, columns, not is_header and not is_ruler)


def _starts_table(text: str, end: int) -> bool:
    following = _LINE.search(text, end)
    return following is not None and "-" in following[0] and not following[0].strip("|-: \t")


def features(text: str) -> list[Row]:
    return [row for row in _rows(text) if row.is_feature and row.cell("slug")]


def spelled(text: str, slug: str) -> str:
    """The slug as the table has it, where only letter case differs."""
    if _plain(slug) != slug:
        raise InvalidInput("invalid_slug", f"the slug {slug!r} would be read as Markdown")
    known = [row.cell("slug") for row in features(text)]
    return slug if slug in known else next((k for k in known if k.lower() == slug.lower()), slug)


def has_closed(path: str, slug: str, verdict: str, time: str) -> bool:
    """Whether the table shows this close."""
    rows = features((read(path) or b"").decode(errors="replace"))
    return any(
        (row.cell("slug"), row.cell("status")) == (slug, STATUSES[verdict])
        and ("completed" not in row.columns or row.cell("completed") == time[:10])
        for row in rows
    )


def with_closed(text: str, slug: str, status: str, day: str) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    rows = list(_rows(text))
    if not rows:
        table = EMPTY.partition("\n\n")[2] if text.strip("\ufeff \r\n") else EMPTY
        gap = "" if table is EMPTY else "\n" * (1 + (not text.endswith("\n")))
        closed = with_closed(table, slug, status, day)
        return text + (gap + closed).replace("\n", newline)
    values = {"status": status, "completed": day}
    own = [row for row in rows if row.is_feature and row.cell("slug") == slug]
    for row in reversed(own):
        text = text[: row.start] + _filled(row.pieces, row.columns, values) + text[row.end :]
    if own:
        return text
    header = rows[0]
    last = [row for row in rows if row.columns is header.columns][-1]
    blank = [" — " if _plain(piece) else "" for piece in header.pieces]
    line = _filled(blank, header.columns, {"slug": slug.replace("|", "\\|"), **values})
    return text[: last.end] + newline + line + text[last.end :]


def without_doubles(text: str, last_verdicts: dict[str, str]) -> str:
    """A union merge keeps both sides of a row. The one that was completed last stays."""
    alike: dict[tuple[int, str], list[Row]] = {}
    for row in (rows := features(text)):
        alike.setdefault((id(row.columns), row.cell("slug")), []).append(row)
    kept = {max(it, key=lambda row: _completion(row, last_verdicts)).start for it in alike.values()}
    for row in reversed(rows):
        if row.start not in kept:
            text = text[: row.start].removesuffix("\n").removesuffix("\r") + text[row.end :]
    return text


def _completion(row: Row, last_verdicts: dict[str, str]) -> tuple[str, bool, bool]:
    day, status = row.cell("completed"), row.cell("status")
    is_last = status == STATUSES.get(last_verdicts.get(row.cell("slug"), ""))
    return day if day[:1].isdigit() else "", is_last, status in STATUSES.values()


def _filled(pieces: list[str], columns: dict[str, int], values: dict[str, str]) -> str:
    pieces = list(pieces)
    closed = not pieces[-1].strip()
    for column, value in values.items():
        if (place := columns.get(column)) is None:
            continue
        while len(pieces) - closed <= place:
            pieces.insert(len(pieces) - closed, " — ")
        old = pieces[place]
        pieces[place] = old.replace(old.strip(), value, 1) if old.strip() else f" {value} "
    return "|".join(pieces)
