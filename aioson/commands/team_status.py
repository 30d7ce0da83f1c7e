"""Show who has contributed, what of ours is unshared, and which team files were skipped.

Two clones that have the same digest have the same learnings and decisions.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from aioson.commands import flags, terminal
from aioson.commands.reply import Reply
from aioson.memory.core.core import Core
from aioson.memory.team.status import TeamStatus, team_status

EXAMPLE = "aioson team:status"


def arguments(parser: ArgumentParser) -> None:
    flags.add_common(parser)


def run(core: Core, args: Namespace) -> Reply:
    status = team_status(core)
    return Reply(status, _lines(status))


def _lines(status: TeamStatus) -> Iterator[str]:
    if not status.sharing:
        yield "sharing is off; `aioson init --team` turns it on"
    if status.contributors:
        rows = ((it.person, it.events, terminal.when(it.last_at)) for it in status.contributors)
        yield from terminal.table(("PERSON", "EVENTS", "LAST"), rows)
    advice = "; `aioson team:sync` lists them" if status.unshared and status.sharing else ""
    yield f"unshared: {terminal.counted(status.unshared, 'event')}{advice}"
    if status.waiting is not None:
        yield f"waiting for the server: {terminal.counted(status.waiting, 'event')}"
    if status.server_failure:
        yield f"the last sync failed: {status.server_failure}"
    yield from (f"skipped: {it.path}: {it.message}" for it in status.skipped)
    yield f"digest: {status.digest}"
