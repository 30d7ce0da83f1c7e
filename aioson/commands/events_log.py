"""Show the last events of the log, oldest first."""

from argparse import ArgumentParser, Namespace

from aioson.commands import flags, terminal
from aioson.commands.reply import Reply
from aioson.events.catalog import PREFIX, RECEIVED
from aioson.events.event import Event, as_cloud_event, unwrapped
from aioson.memory.core.core import Core
from aioson.memory.log.export import tail

EXAMPLE = "aioson events:log --subject='rule:*' --limit=50"

_DETAILS = ("reason", "message", "query", "title", "verdict", "dest", "feature", "path")
_DETAIL_WIDTH = 80


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--limit", type=int, default=20, metavar="N", help="from 1 to 1,000 (default: 20)"
    )
    flags.add_filters(parser)
    flags.add_common(parser)


def run(core: Core, args: Namespace) -> Reply:
    events = tail(core, args.limit, **flags.filters(args))
    lines = terminal.table(
        ("SEQUENCE", "TIME", "TYPE", "SUBJECT", "BY", "DETAIL"), map(_row, events)
    )
    return Reply({"events": list(map(as_cloud_event, events))}, lines if events else ["no events"])


def _row(event: Event) -> tuple[object, ...]:
    data, name = unwrapped(event).data, event.type.removeprefix(PREFIX)
    if event.type == RECEIVED:
        name += f" {unwrapped(event).type.removeprefix(PREFIX)}"
    detail = next((str(data[key]) for key in _DETAILS if key in data), "")
    short = detail if len(detail) <= _DETAIL_WIDTH else detail[: _DETAIL_WIDTH - 1] + "…"
    by = data.get("agent") or data.get("account") or data.get("actor")
    return (
        event.sequence,
        terminal.when(event.time),
        name,
        event.subject,
        by,
        short,
    )
