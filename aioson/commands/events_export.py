"""Stream the log as JSON Lines of CloudEvents.

To resume with no gap or repeat, give --after the last sequence and hash that you read.
Only an export with no filters can be imported or verified.
"""

from argparse import ArgumentParser, Namespace
from contextlib import closing

from aioson.commands import flags, terminal
from aioson.commands.reply import Reply
from aioson.memory.core.core import Core
from aioson.memory.log.export import export

EXAMPLE = "aioson events:export > history.jsonl"


def arguments(parser: ArgumentParser) -> None:
    flags.add_filters(parser)
    parser.add_argument("--follow", action="store_true", help="go on printing events as they come")
    parser.add_argument(
        "--team", action="store_true", help="every clone's, from the server; --after is a position"
    )
    flags.add_common(parser, json=False)


def run(core: Core, args: Namespace) -> Reply:
    source = export
    if args.team:
        from aioson.memory.team.export import team_export

        source = team_export
    try:
        with closing(source(core, follow=args.follow, **flags.filters(args))) as runs:
            for lines in runs:
                terminal.write(lines)
                if not lines and terminal.is_reader_gone():
                    break
    except KeyboardInterrupt:
        if not args.follow:
            raise
    return Reply(None)
