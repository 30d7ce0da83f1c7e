"""List learnings, oldest first.

--jsonl writes what `learning:add --from` reads, sessions included, to hand lessons
to another project.
"""

from argparse import ArgumentParser, Namespace

from aioson.commands import flags, terminal
from aioson.commands.reply import Reply
from aioson.errors import InvalidInput
from aioson.memory.core.core import Core
from aioson.memory.learnings.show import export_learnings, list_learnings
from aioson.text.escaping import json_bytes
from aioson.text.vocabulary import LEARNING_TYPES, STATUSES

EXAMPLE = "aioson learning:list --status=for_review"


def arguments(parser: ArgumentParser) -> None:
    flags.add_choice(parser, "--status", STATUSES, "only learnings with this status")
    flags.add_choice(parser, "--type", LEARNING_TYPES, "only learnings of this type")
    parser.add_argument("--feature", metavar="SLUG", help="only learnings seen in this feature")
    parser.add_argument("--jsonl", action="store_true", help="print one JSON object for each")
    flags.add_limit(parser)
    flags.add_common(parser)


def run(core: Core, args: Namespace) -> Reply:
    wanted = {"status": args.status, "type": args.type, "feature": args.feature}
    if args.jsonl and (args.json or args.limit is not None):
        raise InvalidInput("invalid_argument", "--jsonl excludes --json and --limit")
    if args.jsonl:
        for line in export_learnings(core, **wanted):
            terminal.write(json_bytes(line) + b"\n")
        return Reply(None)
    found = list_learnings(core, **wanted, limit=args.limit)
    rows = ((it.id, it.status, it.type, it.sessions, it.title) for it in found)
    lines = terminal.table(("ID", "STATUS", "TYPE", "SESSIONS", "TITLE"), rows)
    return Reply({"learnings": found, "total": len(found)}, lines if found else ["no learnings"])
