"""Create the folders and files of a new project. It is optional, and safe to repeat.

An agent's flag adds our MCP server, our hooks if it has any, and one marked block of
instructions to that agent's own files. Everything else in those files is kept.
"""

from argparse import ArgumentParser, Namespace

from aioson.agents.clients import CLIENTS
from aioson.commands import flags, terminal
from aioson.commands.reply import Reply
from aioson.init import init
from aioson.memory.core.core import Core

EXAMPLE = "aioson init --claude"


def arguments(parser: ArgumentParser) -> None:
    for name, client in CLIENTS.items():
        parser.add_argument(f"--{name}", action="store_true", help=f"set up {client.title} too")
    parser.add_argument(
        "--model",
        metavar="NAME",
        help="the sentence model for the extra `semantic`: a hub name or a folder",
    )
    parser.add_argument(
        "--remove",
        action="store_true",
        help="take our entries out of the named agents' files, or of all; the memory stays",
    )
    flags.add_common(parser, dry_run=True)


def run(core: Core, args: Namespace) -> Reply:
    named = {name: getattr(args, name) for name in CLIENTS}
    done = init(core, **named, model=args.model, remove=args.remove, dry_run=args.dry_run)
    changed = {"created": done.created, "updated": done.updated, "removed": done.removed}
    lines = [f"{verb} {path}" for verb, paths in changed.items() for path in paths]
    if args.remove:
        lines.append("the memory was left as it is" if lines else "there is nothing to remove")
    else:
        lines.append(f"{done.root} is {'ready' if lines else 'already set up'}")
    return Reply(done, [terminal.dry(args.dry_run) + line for line in lines])
