"""Bring in the history in the Node tool's aios.sqlite, which is only read.

The first verb that appends an event does this by itself. Later runs add what is new.
"""

from argparse import ArgumentParser, Namespace

from aioson.commands import flags, terminal
from aioson.commands.reply import Reply
from aioson.memory.adoption.adopt import adopt
from aioson.memory.core.core import Core

EXAMPLE = "aioson events:adopt --dry-run"


def arguments(parser: ArgumentParser) -> None:
    flags.add_common(parser, dry_run=True)


def run(core: Core, args: Namespace) -> Reply:
    done = adopt(core, dry_run=args.dry_run)
    return Reply(done, [f"{terminal.dry(args.dry_run)}adopted {done.summary}"])
