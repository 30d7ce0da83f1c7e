"""Stream the log as JSON Lines of CloudEvents.

To resume with no gap or repeat, give --after the last sequence and hash that you read.
Only an export with no filters can be imported or verified.
"""

from argparse import ArgumentParser, Namespace

from aioson.commands import flags, terminal
from aioson.commands.reply import Reply
from aioson.memory.core.core import Core
from aioson.memory.log.export import export

EXAMPLE = "aioson events:export > history.jsonl"


def arguments(parser: ArgumentParser) -> None:
    flags.add_filters(parser)
    parser.add_argument("--follow", action="store_true", help="go on printing events as they come")
    flags.add_common(parser, json=False)


def run(core: Core, args: Namespace) -> Reply:
    try:
        for lines in export(core, follow=args.follow, **flags.filters(args)):
            terminal.write(lines)
            if not lines and terminal.is_reader_gone():
                break
    except KeyboardInterrupt:
        if not args.follow:
            raise
    return Reply(None)
