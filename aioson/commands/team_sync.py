"""Take in the team's files, and report which rules this clone has used.

With AIOSON_TEAM_URL set, it also pushes to and pulls from that PostgreSQL database.

It lists our events that this tree lacks, and teammates' redactions of texts that this clone
still holds. It writes and applies those only when a person agrees.
"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from aioson.commands import flags, terminal
from aioson.commands.reply import Reply
from aioson.events.catalog import PREFIX
from aioson.memory.core import actors
from aioson.memory.core.core import Core
from aioson.memory.team.sync import QUESTIONS, Synced, Unshared, team_sync

EXAMPLE = "aioson init --team && aioson team:sync"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--yes", action="store_true", help="write and apply; for people only")
    flags.add_choice(parser, "--only", QUESTIONS, "agree to nothing else")
    flags.add_common(parser)


def run(core: Core, args: Namespace) -> Reply:
    is_on_terminal = all(it and it.isatty() for it in (sys.stdin, sys.stdout))
    may_ask = is_on_terminal and not (args.yes or args.json or actors.is_agent())
    done = team_sync(core, yes=_ask if may_ask else args.yes, only=args.only)
    lines = [*(_line("held back", it) for it in done.held_back)]
    lines += (line for it in QUESTIONS if not may_ask for line in _pending(done, it))
    pushed = f", {done.pushed} pushed" if core.project.team_url else ""
    lines.append(f"{done.received} received, {done.withdrawn} withdrawn{pushed}")
    if done.written or done.applied:
        lines.append(f"{done.written} written, {done.applied} applied")
    elif (done.unshared or done.redactions) and not args.yes:
        lines.append(
            "nothing listed was published or applied; a person can run `aioson team:sync --yes`"
        )
    return Reply(done, lines)


def _ask(found: Synced, question: str) -> bool:
    import click

    terminal.write_lines(_pending(found, question))
    try:
        return click.confirm(
            "Publish these?" if question == "unshared" else "Apply these for good?"
        )
    except click.Abort:
        raise KeyboardInterrupt from None


def _pending(found: Synced, question: str) -> Iterator[str]:
    if question == "unshared":
        yield from (_line("unshared", it) for it in found.unshared)
        return
    for it in found.redactions:
        yield f"redaction: {it.time[:10]} by {it.person or 'a teammate'}: {it.reason}"


def _line(label: str, event: Unshared) -> str:
    what = f"{event.time[:10]} {event.type.removeprefix(PREFIX)} {event.subject}"
    return f"{label}: {what}: {' '.join(event.text.split())}".removesuffix(": ")
