"""Record a notification and print it. The level `block` exits 2."""

from argparse import ArgumentParser, Namespace

from aioson.commands import flags
from aioson.commands.reply import Reply
from aioson.memory.context.notify import notify
from aioson.memory.core.core import Core
from aioson.text.vocabulary import SIGNS, notification_line

EXAMPLE = 'aioson notify --level=warn --topic=deploy --message="migrations are pending"'


def arguments(parser: ArgumentParser) -> None:
    flags.add_choice(parser, "--level", tuple(SIGNS), "how urgent it is", required=True)
    parser.add_argument("--topic", required=True, help="what it is about")
    parser.add_argument("--message", required=True, metavar="TEXT", help="up to 4 KB")
    parser.add_argument("--agent", metavar="NAME", help="who says so")
    flags.add_common(parser)


def run(core: Core, args: Namespace) -> Reply:
    said = notify(core, args.level, args.topic, args.message, agent=args.agent)
    line = notification_line(said.level, said.topic, said.message)
    return Reply(said, [line], 2 if said.level == "block" else 0)
