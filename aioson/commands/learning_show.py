"""Show a learning's evidence, its sessions and where each came from."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from aioson.commands import flags, terminal
from aioson.commands.reply import Reply
from aioson.memory.core.core import Core
from aioson.memory.learnings.show import LearningDetail, Objection, show_learning

EXAMPLE = "aioson learning:show --id=run-migrations-before-seeding"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--id", required=True, help="the learning")
    flags.add_common(parser)


def run(core: Core, args: Namespace) -> Reply:
    learning = show_learning(core, args.id)
    return Reply(learning, describe(learning))


def describe(learning: LearningDetail) -> Iterator[str]:
    traits = filter(None, (learning.status, learning.type, learning.kind))
    yield f"{learning.id}  ({', '.join(traits)})"
    yield f"    {learning.title}"
    if learning.promoted_to:
        yield f"Rule: {learning.promoted_to}"
    if learning.aliases:
        yield f"Also known as: {', '.join(learning.aliases)}"
    if learning.files:
        yield f"Files: {', '.join(learning.files)}"
    yield from map(objection_line, learning.disputes)
    if learning.evidence:
        yield from ("", "Evidence:", *terminal.indented(learning.evidence))
    yield ""
    rows = (
        (it.session, terminal.when(it.time), it.person, it.agent, it.feature, it.source)
        for it in learning.seen
    )
    yield from terminal.table(("SESSION", "TIME", "PERSON", "AGENT", "FEATURE", "SOURCE"), rows)


def objection_line(objection: Objection) -> str:
    who = " for ".join(
        filter(
            None, (objection.actor.removeprefix("human").removesuffix(":unknown"), objection.person)
        )
    )
    reason = " ".join(objection.reason.split())
    return f"Disputed by {who or 'a person'} on {objection.time[:10]}: {reason}"
