"""Unite learnings' sessions and evidence. For people only.

The title of --into stays, and the other ids go on resolving to it.
"""

from argparse import ArgumentParser, Namespace

from aioson.commands import flags
from aioson.commands.learning_show import describe
from aioson.commands.reply import Reply
from aioson.memory.core.core import Core
from aioson.memory.learnings.curate import merge_learnings

EXAMPLE = "aioson learning:merge --id=migrate-before-seeding --into=run-migrations-before-seeding"
HUMAN_ONLY = True


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--id", required=True, action="append", help="one that goes; repeatable")
    parser.add_argument("--into", required=True, metavar="ID", help="the learning that stays")
    parser.add_argument("--reason", metavar="TEXT", help="why; it is kept in the log")
    flags.add_common(parser)


def run(core: Core, args: Namespace) -> Reply:
    learning = merge_learnings(
        core, args.id if args.id[1:] else args.id[0], args.into, reason=args.reason
    )
    return Reply(learning, describe(learning))
