"""Record a lesson. The same title again is the same learning, seen in one more session.

The default session is the agent, the feature and the UTC day, so retries count once.
With --from, each line is a JSON object with the keys of the flags, which give the
defaults; if any line is bad, nothing is added.
"""

from argparse import ArgumentParser, Namespace

from aioson.commands import flags, terminal
from aioson.commands.reply import Reply
from aioson.errors import InvalidInput
from aioson.memory.core.core import Core
from aioson.memory.learnings.add import add_learning
from aioson.text.vocabulary import LEARNING_TYPES

EXAMPLE = (
    'aioson learning:add --title="Run migrations before seeding" --agent=dev --feature=checkout'
)


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--title", metavar="TEXT", help="the lesson, in up to 500 characters")
    add("--evidence", metavar="TEXT", help="what shows it (up to 64 KB)")
    flags.add_choice(parser, "--type", LEARNING_TYPES, "(default: process)", default="process")
    add("--id", metavar="SLUG", help="(default: made from the title)")
    add("--feature", metavar="SLUG", help="the feature being worked on")
    add("--session", metavar="ID", help="the session that saw it")
    add("--agent", metavar="NAME", help="who saw it")
    add(
        "--file",
        dest="files",
        action="append",
        default=[],
        metavar="PATH",
        help="a file or folder that it is about; repeatable",
    )
    add("--from", dest="file", metavar="FILE", help="JSON Lines; - is standard input")
    flags.add_common(parser)


def run(core: Core, args: Namespace) -> Reply:
    shared = {"type": args.type, "feature": args.feature, "agent": args.agent}
    with flags.opened(args.file) as file:
        if file:
            if args.title or args.evidence or args.id or args.files:
                raise InvalidInput(
                    "invalid_argument", "--from excludes --title, --evidence, --id and --file"
                )
            from aioson.memory.learnings.add_file import add_learnings

            tally = add_learnings(core, file, session_id=args.session, **shared)
            return Reply(
                tally, [", ".join(f"{count} {what}" for what, count in vars(tally).items())]
            )
    added = add_learning(
        core,
        args.title,
        evidence=args.evidence,
        id=args.id,
        session_id=args.session,
        files=flags.from_here(args.files, core.project.root),
        **shared,
    )
    sessions = terminal.counted(added.sessions, "session")
    return Reply(added, [f"{added.outcome} {added.id} ({added.status}, {sessions})"])
