"""Drop every projection and fold the log again. Readers see the old tables or the new."""

from argparse import ArgumentParser, Namespace

from aioson.commands import parsing, terminal
from aioson.commands.reply import Reply
from aioson.memory.session import Session
from aioson.memory.upkeep import rebuild

EXAMPLE = "aioson events:rebuild"


def arguments(parser: ArgumentParser) -> None:
    parsing.add_common(parser)


def run(session: Session, args: Namespace) -> Reply:
    done = rebuild(session)
    return Reply(done, [f"rebuilt the projections from {terminal.counted(done.events, 'event')}"])
