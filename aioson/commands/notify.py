"""Record a notification and print it. The level `block` exits 2."""

from argparse import ArgumentParser, Namespace

from aioson.commands import parsing
from aioson.commands.reply import Reply
from aioson.memory.notifying import notify
from aioson.memory.session import Session
from aioson.memory.unit import SIGNS, notification_line

EXAMPLE = 'aioson notify --level=warn --topic=deploy --message="migrations are pending"'


def arguments(parser: ArgumentParser) -> None:
    parsing.add_choice(parser, "--level", tuple(SIGNS), "how urgent it is", required=True)
    parser.add_argument("--topic", required=True, help="what it is about")
    parser.add_argument("--message", required=True, metavar="TEXT", help="up to 4 KB")
    parser.add_argument("--agent", metavar="NAME", help="who says so")
    parsing.add_common(parser)


def run(session: Session, args: Namespace) -> Reply:
    said = notify(session, args.level, args.topic, args.message, agent=args.agent)
    line = notification_line(said.level, said.topic, said.message)
    return Reply(said, [line], 2 if said.level == "block" else 0)
