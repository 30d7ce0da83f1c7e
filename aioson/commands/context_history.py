"""List sessions, or tell what one was given, loaded, searched for and added, in order.

A delivery is shown with the exact text that the agent got.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from aioson.commands import flags, terminal
from aioson.commands.reply import Reply
from aioson.memory.audit.sessions import SessionHistory, Sessions, list_sessions, session_history
from aioson.memory.core.core import Core

EXAMPLE = "aioson context:history"


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--session", metavar="ID", help="tell this session")
    add("--limit", type=int, default=50, metavar="N", help="sessions to list (default: 50)")
    flags.add_sources(parser, "read")
    flags.add_common(parser)


def run(core: Core, args: Namespace) -> Reply:
    if args.team:  # the server's code is slow to import
        from aioson.memory.audit.team_server import team_session_history, team_sessions

        if args.session is not None:
            return _told(team_session_history(core, args.session))
        return _listed(team_sessions(core, args.limit), args.limit)
    with flags.opened(args.file) as file:
        if args.session is not None:
            return _told(session_history(core, args.session, export=file))
        return _listed(list_sessions(core, args.limit, export=file), args.limit)


def _told(history: SessionHistory) -> Reply:
    return Reply(history, _lines(history))


def _listed(found: Sessions, limit: int) -> Reply:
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
    more = [f"and {found.total - limit} earlier ones"] * (found.total > limit)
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
