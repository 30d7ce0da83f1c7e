"""The arguments that several verbs share."""

import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import AbstractContextManager, nullcontext
from typing import Any


def add_common(parser: ArgumentParser, *, json: bool = True, dry_run: bool = False) -> None:
    parser.add_argument("path", nargs="?", help="the project or a folder in it (default: .)")
    if dry_run:
        parser.add_argument(
            "--dry-run", action="store_true", help="say what would happen, and change nothing"
        )
    if json:
        parser.add_argument("--json", action="store_true", help="print one JSON document")


def add_choice(
    parser: ArgumentParser, flag: str, choices: tuple[str, ...], help: str, **options: Any
) -> None:
    """The operation checks the value, in any letter case; the parser only shows the choices."""
    action: Any = parser.add_argument(flag, metavar="|".join(choices), help=help, **options)
    action.completer = lambda **_: choices


def add_filters(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--after", default="0", metavar="SEQUENCE[:HASH]", help="only events after this one")
    add(
        "--since", metavar="TIME", help="only events at or after this date or time (UTC by default)"
    )
    add("--until", metavar="TIME", help="only events up to this time, or the end of this date")
    add("--type", action="append", default=[], help="such as archived or 'file_*'; repeatable")
    add("--subject", action="append", default=[], help="such as rule:auth or 'rule:*'; repeatable")


def filters(args: Namespace) -> dict[str, Any]:
    return {
        "after": args.after,
        "types": args.type,
        "subjects": args.subject,
        "since": args.since,
        "until": args.until,
    }


def add_limit(parser: ArgumentParser) -> None:
    parser.add_argument("--limit", type=int, metavar="N", help="only the first N, up to 1,000")


def add_sources(parser: ArgumentParser, verb: str) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("--from", dest="file", metavar="FILE", help=f"{verb} this export, not the store")
    add("--team", action="store_true", help=f"{verb} the team's server, not the store")


def opened(path: str | None) -> AbstractContextManager[Any]:
    """The binary file that `--from` names, if it names one; `-` is standard input."""
    if path is None:
        return nullcontext()
    return nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb")


def from_here(paths: list[str], root: str) -> list[str]:
    """A path is from the current folder if that is in the project, unless only the root has it."""
    if not (os.path.realpath(".") + os.sep).startswith(root + os.sep):
        return paths
    return [
        path
        if os.path.lexists(f"{root}/{path}") and not os.path.lexists(path)
        else os.path.abspath(path)
        for path in paths
    ]
