"""Remove a text, read from standard input, from the log and our copies. For people only.

The chain still verifies, and the redaction is itself an event. It exits 1 if the text
is part of an id or a path, which the hashes cover.
"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from aioson.commands import flags, terminal
from aioson.commands.reply import Reply
from aioson.errors import InvalidInput
from aioson.memory.core.core import Core
from aioson.memory.log.redact import Redaction
from aioson.memory.team.redact import redact

EXAMPLE = 'aioson events:redact --reason="leaked password" < secret.txt'
HUMAN_ONLY = True

_MOST_BYTES = 1 << 20  # well past the limit, which the operation names


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--reason", required=True, metavar="TEXT", help="why; it is kept in the log"
    )
    flags.add_common(parser, dry_run=True)


def run(core: Core, args: Namespace) -> Reply:
    done = redact(core, _read_text(), args.reason, dry_run=args.dry_run)
    core.notice(
        "earlier exports, reports and git commits still hold the text; revoke it if you can"
    )
    core.notice("to check, use --dry-run and not a search, whose query would be logged")
    reply = Reply(done, _lines(done))
    return reply.failing("text_remains", _remains(done)) if done.remains_in else reply


def _read_text() -> str:
    if sys.stdin.isatty():
        from getpass import getpass

        return getpass("Text to remove (not shown): ")
    try:
        return sys.stdin.buffer.read(_MOST_BYTES).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidInput("invalid_text", "the text on standard input is not UTF-8") from None


def _remains(done: Redaction) -> str:
    return (
        f"the text stays in an id or a path of {terminal.counted(len(done.remains_in), 'event')}, "
        f"first at sequence {done.remains_in[0]}; only starting a new log removes it there"
    )


def _lines(done: Redaction) -> Iterator[str]:
    did = "dry run: would redact" if done.dry_run else "redacted"
    yield f"{did} {terminal.counted(len(done.sequences), 'event')}"
    yield from (f"still holds the text: {path}" for path in done.files)
    yield from (
        f"this id still spells its words, and cannot change: {id}" for id in done.similar_ids
    )
    if done.remains_in:
        yield _remains(done)
