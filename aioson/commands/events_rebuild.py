"""Drop every projection and fold the log again. Readers see the old tables or the new."""

from argparse import ArgumentParser, Namespace

from aioson.commands import flags, terminal
from aioson.commands.reply import Reply
from aioson.memory.core.core import Core
from aioson.memory.log.rebuild import rebuild

EXAMPLE = "aioson events:rebuild"


def arguments(parser: ArgumentParser) -> None:
    flags.add_common(parser)


def run(core: Core, args: Namespace) -> Reply:
    done = rebuild(core)
    return Reply(done, [f"rebuilt the projections from {terminal.counted(done.events, 'event')}"])
