"""Restore a log from an export, all or nothing, checking the chain.

A log that the export continues gains the rest; one that differs is refused. No file of
the working tree changes.
"""

from argparse import ArgumentParser, Namespace

from aioson.commands import flags, terminal
from aioson.commands.reply import Reply
from aioson.memory.core.core import Core
from aioson.memory.log.import_events import import_events

EXAMPLE = "aioson events:import --from=history.jsonl"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--from", dest="file", required=True, metavar="FILE", help="- is standard input"
    )
    parser.add_argument(
        "--replace", action="store_true", help="set the present store aside first (people only)"
    )
    flags.add_common(parser)


def run(core: Core, args: Namespace) -> Reply:
    with flags.opened(args.file) as file:
        done = import_events(core, file, replace=args.replace)
    lines = [f"set aside: {path}" for path in done.set_aside]
    added = terminal.counted(done.added, "event")
    summary = f"imported {added}; the log has {done.events}, head {done.head}"
    return Reply(done, [*lines, summary])
