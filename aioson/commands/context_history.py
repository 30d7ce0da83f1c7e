"""List sessions, or tell what one was given, loaded, searched for and added, in order.

A delivery is shown with the exact text that the agent got.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial

from aioson.commands import flags, terminal
from aioson.commands.reply import Reply
from aioson.memory.audit.sessions import SessionHistory, list_sessions, session_history
from aioson.memory.audit.team_server import team_session_history, team_sessions
from aioson.memory.core.core import Core

EXAMPLE = "aioson context:history"


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--session", metavar="ID", help="tell this session")
    add("--limit", type=int, default=50, metavar="N", help="sessions to list (default: 50)")
    flags.add_sources(parser, "read")
    flags.add_common(parser)


def run(core: Core, args: Namespace) -> Reply:
    with flags.opened(args.file) as file:
        if args.session is not None:
            tell = team_session_history if args.team else partial(session_history, export=file)
            history = tell(core, args.session)
            return Reply(history, _lines(history))
        listing = team_sessions if args.team else partial(list_sessions, export=file)
        found = listing(core, args.limit)
    rows = (
        (
            it.session,
            it.agent,
            terminal.when(it.last_at),
            it.deliveries,
            it.loads,
            it.searches,
            it.lessons,
        )
        for it in found.sessions
    )
    header = ("SESSION", "AGENT", "LAST", "GIVEN", "LOADS", "SEARCHES", "LESSONS")
    more = [f"and {found.total - args.limit} earlier ones"] * (found.total > args.limit)
    return Reply(found, [*terminal.table(header, rows), *more] if found.total else ["no sessions"])


def _lines(history: SessionHistory) -> Iterator[str]:
    yield f"session {history.session}"
    for it in history.entries:
        what = f"{it.what} ({it.trigger})" if it.trigger else it.what
        to = f" to the subagent {it.subagent}" if it.subagent else ""
        version = f" at {it.digest[:12]}" if it.digest else ""
        named = "" if it.trigger else f": {', '.join(it.items) or 'nothing'}"
        yield ""
        yield terminal.coloured(
            "dim", f"{terminal.when(it.time)}  #{it.sequence}", f"  {what}{to}{named}{version}"
        )
        yield from terminal.indented(it.text) if it.text else ()
