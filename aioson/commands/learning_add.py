"""Record a lesson. The same title again is the same learning, seen in one more session.

The default session is the agent, the feature and the UTC day, so retries count once.
With --from, each line is a JSON object with the keys of the flags, which give the
defaults; if any line is bad, nothing is added.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from aioson.commands import flags, terminal
from aioson.commands.reply import Reply
from aioson.errors import InvalidInput
from aioson.memory.core.core import Core
from aioson.memory.learnings.add import Added, add_learning
from aioson.text.escaping import shell_word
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
    add("--same-as", metavar="ID", help="it is this learning or rule:<slug> in other words")
    add("--replaces", metavar="ID", help="it corrects this one, which is then disputed")
    add("--from", dest="file", metavar="FILE", help="JSON Lines; - is standard input")
    flags.add_common(parser)


def run(core: Core, args: Namespace) -> Reply:
    shared = {"type": args.type, "feature": args.feature, "agent": args.agent}
    with flags.opened(args.file) as file:
        if file:
            if any((args.title, args.evidence, args.id, args.files, args.same_as, args.replaces)):
                raise InvalidInput(
                    "invalid_argument",
                    "--from excludes --title, --evidence, --id, --file, --same-as and --replaces",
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
        same_as=args.same_as,
        replaces=args.replaces,
        **shared,
    )
    return Reply(added, _lines(added, args.replaces))


def _lines(added: Added, replaced: str | None) -> Iterator[str]:
    sessions = terminal.counted(added.sessions, "session")
    yield f"{added.outcome} {added.id} ({added.status}, {sessions})"
    if needed := added.sessions_needed:
        yield f"{terminal.counted(needed, 'more independent session')} to the threshold for a rule"
    elif needed == 0 and added.status == "active":
        yield "at the threshold: the next close makes it a rule, or asks a person"
    elif added.status == "archived":
        target = shell_word(f"learning:{added.id}")
        yield f"it is not recalled unless a person runs `aioson memory:restore --id={target}`"
    if replaced:
        yield f"disputed {replaced}"
    if added.similar:
        yield "These may say the same:"
        for it in added.similar:
            name = shell_word(it.id if it.type == "learning" else f"{it.type}:{it.id}")
            yield f"  {name}: {' '.join(it.title.split())}"
        yield "If one does, repeat this with --same-as=ID. If one is wrong, with --replaces=ID."
