"""Show the memory as it was, or write it out as a project. The live one does not change.

A bare date means the end of that UTC day.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from aioson.commands import flags, terminal
from aioson.commands.reply import Reply
from aioson.memory.audit.replay import Replayed, replay
from aioson.memory.core.core import Core

EXAMPLE = "aioson events:replay --as-of=today --into=../then"


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--as-of", metavar="SEQUENCE|DATE|TIME", help="the moment (default: now)")
    add("--into", metavar="DIR", help="write the files and a store into this new or empty folder")
    add("--from", dest="file", metavar="FILE", help="replay this export, not the store")
    flags.add_common(parser)


def run(core: Core, args: Namespace) -> Reply:
    with flags.opened(args.file) as file:
        then = replay(core, args.as_of, into=args.into, export=file)
    return Reply(then, _lines(then))


def _lines(then: Replayed) -> Iterator[str]:
    scan = f"last fully scanned {then.scanned_at}" if then.scanned_at else "not yet fully scanned"
    yield f"as of sequence {then.sequence} ({then.time or 'no log'}); the tree was {scan}"
    rows = ((it.type, it.slug, it.status, it.loads, it.path) for it in then.items)
    yield from terminal.table(("TYPE", "SLUG", "STATUS", "LOADS", "PATH"), rows)
    yield from (
        f"not written, since the log lacks its content: {path}" for path in then.not_written
    )
    if then.into:
        yield f"wrote {then.into}"
