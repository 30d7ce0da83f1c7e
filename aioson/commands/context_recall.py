"""Print what an agent should know now, and record that it was told.

With no task, file or error it is the briefing. If nothing bears on the question, it prints
nothing. A session is not told the same thing twice.
"""

import sys
from argparse import ArgumentParser, Namespace

from aioson.commands import flags
from aioson.commands.reply import Reply
from aioson.memory.context.recall import BUDGET, recall
from aioson.memory.core.core import Core
from aioson.text import fields

EXAMPLE = 'aioson context:recall --task="seed the new database" --file=db/seed.sql'

_ENDS = 1 << 20  # bytes that are kept of each end of a long input


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--task", metavar="TEXT", help="what the agent was asked; - is standard input")
    add("--file", action="append", default=[], metavar="PATH", help="a file at hand; repeatable")
    add("--error", metavar="TEXT", help="what a command printed; - is standard input")
    add("--agent", metavar="ROLE", help="leave out rules for other roles")
    add("--session", metavar="ID", help="the agent's session")
    add("--budget", type=int, default=BUDGET, metavar="CHARACTERS", help="(default: 8,000)")
    flags.add_common(parser)


def run(core: Core, args: Namespace) -> Reply:
    if args.task == args.error == "-":
        raise fields.invalid("only one of --task and --error can be standard input")
    task, error = (_standard_input() if it == "-" else it for it in (args.task, args.error))
    given = recall(
        core,
        task=task,
        files=flags.from_here(args.file, core.project.root),
        error=error,
        agent=args.agent,
        session_id=args.session,
        budget=args.budget,
    )
    return Reply(given, given.text.split("\n") if given.text else ())


def _standard_input() -> str:
    head, tail = sys.stdin.buffer.read(_ENDS), b""
    while block := sys.stdin.buffer.read(_ENDS):
        tail = (tail + block)[-_ENDS:]
    return (head + tail).decode("utf-8-sig", "replace")
