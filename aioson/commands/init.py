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
from aioson.memory.team.status import has_files

EXAMPLE = "aioson init --claude"

_SHARING = """Once you commit this, every clone writes what it learns to .aioson/team/:
  - each lesson with its evidence, and each edit, merge, dispute, review and promotion
  - archives, restores, closes and redactions, with their reasons and notes
  - how often each rule and brain is loaded
  - for each of those, the git name and email, account, branch, session and time
Anyone who can read the repository can read them. Prompts, queries and deliveries stay here.
Commit and push them as you do code. `aioson team:sync` offers to publish earlier history."""
_SERVER_ALONE = """No team file goes into git. Once you commit this, each clone that has
AIOSON_TEAM_URL set sends that database its lessons and decisions, with their authors,
and each load and delivery."""


def arguments(parser: ArgumentParser) -> None:
    for name, client in CLIENTS.items():
        parser.add_argument(f"--{name}", action="store_true", help=f"set up {client.title} too")
    parser.add_argument("--team", action="store_true", help="share the memory through git")
    parser.add_argument(
        "--no-team-files", action="store_true", help="as --team, but through PostgreSQL alone"
    )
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
    team = args.team or args.no_team_files
    named = {name: getattr(args, name) for name in CLIENTS}
    done = init(
        core,
        **named,
        team=team,
        with_files=False if args.no_team_files else None,
        model=args.model,
        remove=args.remove,
        dry_run=args.dry_run,
    )
    changed = {"created": done.created, "updated": done.updated, "removed": done.removed}
    lines = [f"{verb} {path}" for verb, paths in changed.items() for path in paths]
    if args.remove:
        lines.append("the memory was left as it is" if lines else "there is nothing to remove")
    else:
        lines.append(f"{done.root} is {'ready' if lines else 'already set up'}")
    if team and not args.remove:
        lines += (_SHARING if has_files(core.project) else _SERVER_ALONE).splitlines()
    return Reply(done, [terminal.dry(args.dry_run) + line for line in lines])
