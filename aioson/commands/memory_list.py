"""List rules, brains and learnings with their status, load count and last load."""

from argparse import ArgumentParser, Namespace

from aioson.commands import flags, terminal
from aioson.commands.reply import Reply
from aioson.memory.audit.list_items import list_items
from aioson.memory.core.core import Core
from aioson.text.vocabulary import STATUSES, TARGET_TYPES

EXAMPLE = "aioson memory:list --type=rule --status=active"


def arguments(parser: ArgumentParser) -> None:
    flags.add_choice(parser, "--type", TARGET_TYPES, "only this type")
    flags.add_choice(parser, "--status", STATUSES, "only this status")
    flags.add_limit(parser)
    flags.add_common(parser)


def run(core: Core, args: Namespace) -> Reply:
    items = list_items(core, type=args.type, status=args.status, limit=args.limit)
    rows = ((it.type, it.slug, it.status, it.loads, terminal.when(it.last_load)) for it in items)
    lines = terminal.table(("TYPE", "SLUG", "STATUS", "LOADS", "LAST LOAD"), rows)
    return Reply({"items": items, "total": len(items)}, lines if items else ["nothing to list"])
