"""Archive a rule, brain or learning. For people only.

Its file moves under _archived/<today>/, byte for byte, and never over another file.
"""

from argparse import ArgumentParser, Namespace

from aioson.commands import flags
from aioson.commands.reply import Reply
from aioson.memory.core.core import Core
from aioson.memory.files.archive import Move, archive

EXAMPLE = 'aioson memory:archive --id=rule:auth --reason="replaced by the gateway"'
HUMAN_ONLY = True


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--id", required=True, metavar="rule|learning|brain:SLUG", help="what to archive")
    add("--reason", required=True, metavar="TEXT", help="why; it is kept in the log (up to 4 KB)")
    add("--feature", metavar="SLUG", help="the feature that this belongs to")
    flags.add_common(parser, dry_run=True)


def run(core: Core, args: Namespace) -> Reply:
    move = archive(core, args.id, args.reason, feature=args.feature, dry_run=args.dry_run)
    return Reply(move, [describe(move)])


def describe(move: Move) -> str:
    target = f"{move.type}:{move.slug}"
    if move.action == "noop":
        return f"{target} is already archived"
    done = f"dry run: would have {move.action}" if move.dry_run else move.action
    if not move.dest:
        return f"{done} {target}"
    return f"{done} {target}: {move.source or 'a snapshot'} -> {move.dest}"
