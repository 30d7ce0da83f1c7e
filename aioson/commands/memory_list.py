"""List rules, brains and learnings with their status, load count and last load."""

from argparse import ArgumentParser, Namespace

from aioson.commands import parsing, terminal
from aioson.commands.reply import Reply
from aioson.memory.lessons import STATUSES
from aioson.memory.listing import list_items
from aioson.memory.session import Session
from aioson.workspace.targets import KINDS

EXAMPLE = "aioson memory:list --type=rule --status=active"


def arguments(parser: ArgumentParser) -> None:
    parsing.add_choice(parser, "--type", KINDS, "only this kind")
    parsing.add_choice(parser, "--status", STATUSES, "only this status")
    parsing.add_common(parser)


def run(session: Session, args: Namespace) -> Reply:
    items = list_items(session, type=args.type, status=args.status)
    rows = ((it.type, it.slug, it.status, it.loads, terminal.when(it.last_load)) for it in items)
    lines = terminal.table(("TYPE", "SLUG", "STATUS", "LOADS", "LAST LOAD"), rows)
    return Reply({"items": items, "total": len(items)}, lines if items else ["nothing to list"])
