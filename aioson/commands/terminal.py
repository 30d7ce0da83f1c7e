"""All output. It is UTF-8 in any locale, and users' text in it cannot drive the terminal."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from aioson.text.escaping import printable
from aioson.text.vocabulary import SIGNS

_COLOURS = {"red": 31, "green": 32, "yellow": 33, "dim": 2}
_LINES_AT_ONCE = 1000
_ROWS_MEASURED = 20_000
_WIDEST_COLUMN = 64
_PROGRESS_AFTER_SECONDS = 0.5


class Line(str):
    """A line whose first `length` characters are shown in a colour."""

    colour = ""
    length = 0


def coloured(colour: str, start: str, rest: str = "") -> Line:
    line = Line(start + rest)
    line.colour, line.length = colour, len(start)
    return line


def write(data: bytes) -> None:
    if sys.stdout:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()


def is_reader_gone() -> bool:
    """Whether the other end of the pipe has closed, on a system that can tell without a write."""
    import select

    if not hasattr(select, "poll"):
        return False
    watch = select.poll()
    watch.register(sys.stdout, select.POLLERR | select.POLLHUP)
    return bool(watch.poll(0))


def write_lines(lines: Iterable[str]) -> None:
    is_plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    has_colour = not is_plain and sys.stdout and sys.stdout.isatty()

    def shown(line: str) -> str:
        if has_colour and isinstance(line, Line):
            start, rest = printable(line[: line.length]), printable(line[line.length :])
            return f"\x1b[{_COLOURS[line.colour]}m{start}\x1b[0m{rest}\n"
        return printable(line) + "\n"

    remaining = map(shown, lines)
    while text := "".join(islice(remaining, _LINES_AT_ONCE)):
        write(text.encode(errors="backslashreplace"))


def notice(text: str) -> None:
    line = text if text.partition(" [")[0] in SIGNS.values() else f"aioson: {text}"
    with suppress(OSError, AttributeError):  # a closed stderr must not stop a move half way
        sys.stderr.buffer.write(f"{printable(line)}\n".encode(errors="backslashreplace"))
        sys.stderr.buffer.flush()


def progress(items: Iterable[Any], label: str, total: int | None) -> Iterable[Any]:
    if not (sys.stderr and sys.stderr.isatty()) or (total is not None and total < 1000):
        return items
    from tqdm import tqdm

    return tqdm(
        items, label, total, leave=False, unit="", unit_scale=True, delay=_PROGRESS_AFTER_SECONDS
    )


def _width(cell: str) -> int:
    if cell.isascii():
        return len(cell)
    from wcwidth import wcswidth

    return max(wcswidth(cell), 0)


def _cell(value: object) -> str:
    text = "-" if value is None else str(value)
    return text if text.isprintable() else printable(" ".join(text.split()))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """A cell that is too wide pushes its own row along: an id is of no use cut short."""
    cells = (list(map(_cell, row)) for row in rows)
    first = [list(header), *islice(cells, _ROWS_MEASURED)]
    columns = (map(_width, column) for column in zip(*first, strict=True))
    widths = [max(width for width in column if width <= _WIDEST_COLUMN) for column in columns]
    for row in chain(first, cells):
        padded = [it + " " * (width - _width(it)) for it, width in zip(row, widths, strict=True)]
        line = "  ".join(padded).rstrip()
        yield coloured("dim", line) if row is first[0] else line


def indented(text: str) -> list[str]:
    return [f"    {line}".rstrip() for line in text.replace("\r\n", "\n").split("\n")]


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def dry(dry_run: bool) -> str:
    return "dry run: " if dry_run else ""


def when(time: str | None) -> str | None:
    return time and time[:19].replace("T", " ")
