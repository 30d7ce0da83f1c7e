"""Create the folders and files of a new project. It is optional, and safe to repeat.

--claude adds our hook and the guard against agents' curation to .claude/settings.json,
and our server to .mcp.json. Everything else in those files is kept.
"""

from argparse import ArgumentParser, Namespace

from aioson.commands import flags, terminal
from aioson.commands.reply import Reply
from aioson.init import init
from aioson.memory.core.core import Core

EXAMPLE = "aioson init --claude"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--claude", action="store_true", help="set up Claude Code too")
    flags.add_common(parser, dry_run=True)


def run(core: Core, args: Namespace) -> Reply:
    done = init(core, claude=args.claude, dry_run=args.dry_run)
    lines = [f"created {path}" for path in done.created] + [
        f"updated {path}" for path in done.updated
    ]
    lines.append(f"{done.root} is {'ready' if lines else 'already set up'}")
    return Reply(done, [terminal.dry(args.dry_run) + line for line in lines])
