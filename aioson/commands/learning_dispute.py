"""Say that a learning or a rule is wrong. Agents may, and it is never a sighting.

A disputed learning is not promoted or recalled. A disputed rule stays in force, with the
objection beside it, and so does the rule of a promoted learning. Each waits for `aioson review`.
"""

from argparse import ArgumentParser, Namespace

from aioson.commands import flags
from aioson.commands.reply import Reply
from aioson.memory.core.core import Core
from aioson.memory.learnings.dispute import dispute

EXAMPLE = (
    'aioson learning:dispute --id=run-migrations-before-seeding --reason="The seed migrates now"'
)


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--id", required=True, help="the learning, or rule:<slug>")
    add("--reason", required=True, metavar="TEXT", help="what shows that it is wrong")
    add("--agent", metavar="NAME", help="who objects")
    add("--session", metavar="ID", help="the agent's session")
    flags.add_common(parser)


def run(core: Core, args: Namespace) -> Reply:
    done = dispute(core, args.id, args.reason, agent=args.agent, session_id=args.session)
    return Reply(done, [f"{done.outcome} {done.type}:{done.id}; it waits for `aioson review`"])
