"""Bring back the newest archived copy of a rule, brain or learning. For people only.

A learning gets back the status that it had, and a brain its entry in _index.json.
"""

from argparse import ArgumentParser, Namespace

from aioson.commands import flags
from aioson.commands.memory_archive import describe
from aioson.commands.reply import Reply
from aioson.memory.core.core import Core
from aioson.memory.files.archive import restore

EXAMPLE = 'aioson memory:restore --id=rule:auth --reason="still needed"'
HUMAN_ONLY = True


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--id", required=True, metavar="rule|learning|brain:SLUG", help="what to restore")
    add("--reason", metavar="TEXT", help="why; it is kept in the log (up to 4 KB)")
    add("--feature", metavar="SLUG", help="the feature that this belongs to")
    flags.add_common(parser, dry_run=True)


def run(core: Core, args: Namespace) -> Reply:
    move = restore(core, args.id, args.reason, feature=args.feature, dry_run=args.dry_run)
    return Reply(move, [describe(move)])
