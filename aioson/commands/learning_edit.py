"""Replace a learning's title, evidence or type. For people only.

The id stays, and the lesson is still recognised by its old title.
"""

from argparse import ArgumentParser, Namespace

from aioson.commands import parsing
from aioson.commands.learning_show import describe
from aioson.commands.reply import Reply
from aioson.memory.curation import edit_learning
from aioson.memory.lessons import TYPES
from aioson.memory.session import Session

EXAMPLE = 'aioson learning:edit --id=orders-close-at-noon --title="Orders close at noon, UTC"'
HUMAN_ONLY = True


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--id", required=True, help="the learning")
    parser.add_argument("--title", metavar="TEXT", help="the new title")
    parser.add_argument("--evidence", metavar="TEXT", help="replaces all of its evidence")
    parsing.add_choice(parser, "--type", TYPES, "the new type")
    parser.add_argument("--reason", metavar="TEXT", help="why; it is kept in the log")
    parsing.add_common(parser)


def run(session: Session, args: Namespace) -> Reply:
    learning = edit_learning(
        session,
        args.id,
        title=args.title,
        evidence=args.evidence,
        type=args.type,
        reason=args.reason,
    )
    return Reply(learning, describe(learning))
