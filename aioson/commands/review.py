"""Go through what waits for a person: disputes, new rules, groups, learnings, stale rules.

On a terminal each item takes one key, and each answer is recorded at once. Without one it
prints the queue, with a command for each answer. Answering is for people only.
"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from aioson.commands import flags, terminal
from aioson.commands.questions import describe
from aioson.commands.reply import Reply
from aioson.errors import InvalidInput
from aioson.memory.core import actors
from aioson.memory.core.core import Core
from aioson.memory.learnings.review import Review, keep, review, tell_apart

EXAMPLE = "aioson review --limit=10"


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    flags.add_limit(parser)
    add("--keep", metavar="ID", help="leave this learning or rule:<slug> as it is")
    add("--not-same", action="append", metavar="ID", help="these differ; give two or more")
    add("--reason", metavar="TEXT", help="for --keep or --not-same; it is kept in the log")
    flags.add_common(parser)


def run(core: Core, args: Namespace) -> Reply:
    if args.keep is not None and args.not_same:
        raise InvalidInput("invalid_argument", "--keep excludes --not-same")
    if args.keep is not None:
        done = keep(core, args.keep, reason=args.reason)
        return Reply(done, [f"kept {done.ids[0]}"])
    if args.not_same:
        done = tell_apart(core, args.not_same, reason=args.reason)
        return Reply(done, [f"not the same: {', '.join(done.ids)}"])
    is_on_terminal = all(it and it.isatty() for it in (sys.stdin, sys.stdout))
    if is_on_terminal and not args.json and not actors.is_agent():
        from aioson.commands.asking import walk

        return Reply(None, [walk(core, args.limit)])
    found = review(core, limit=args.limit)
    return Reply(found, _lines(found))


def _lines(found: Review) -> Iterator[str]:
    for question in found.items:
        yield from describe(question)
        yield from (f"  {answer}: {command}" for answer, command in question.commands.items())
        yield ""
    yield f"{terminal.counted(len(found.items), 'item')} to review"
