"""Replace a learning's title, evidence, type or anchors. For people only.

The id stays, and the lesson is still recognised by its old title.
"""

from argparse import ArgumentParser, Namespace

from aioson.commands import flags
from aioson.commands.learning_show import describe
from aioson.commands.reply import Reply
from aioson.memory.core.core import Core
from aioson.memory.learnings.curate import edit_learning
from aioson.text.vocabulary import LEARNING_TYPES

EXAMPLE = 'aioson learning:edit --id=orders-close-at-noon --title="Orders close at noon, UTC"'
HUMAN_ONLY = True


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--id", required=True, help="the learning")
    parser.add_argument("--title", metavar="TEXT", help="the new title")
    parser.add_argument("--evidence", metavar="TEXT", help="replaces all of its evidence")
    flags.add_choice(parser, "--type", LEARNING_TYPES, "the new type")
    parser.add_argument(
        "--file",
        action="append",
        metavar="PATH",
        help="replaces its anchors; repeatable, or empty for none",
    )
    parser.add_argument("--reason", metavar="TEXT", help="why; it is kept in the log")
    flags.add_common(parser)


def run(core: Core, args: Namespace) -> Reply:
    learning = edit_learning(
        core,
        args.id,
        title=args.title,
        evidence=args.evidence,
        type=args.type,
        files=args.file and flags.from_here(list(filter(None, args.file)), core.project.root),
        reason=args.reason,
    )
    return Reply(learning, describe(learning))
