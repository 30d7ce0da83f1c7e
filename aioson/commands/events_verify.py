"""Check the hash chain, the projections and SQLite's own integrity; exit 1 on a fault.

Only --expect-head, with a hash that you kept elsewhere, catches a log that was cut or
rewritten. Files that differ from the log are listed as drift, which is no failure.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from aioson.commands import flags, terminal
from aioson.commands.memory_reconcile import describe
from aioson.commands.reply import Reply
from aioson.errors import InvalidInput
from aioson.memory.audit.team_server import team_verify
from aioson.memory.audit.verify import Verification, verify
from aioson.memory.core.core import Core

EXAMPLE = "aioson events:verify"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--expect-head", metavar="HASH", help="fail unless this hash is in the chain"
    )
    flags.add_sources(parser, "check")
    flags.add_common(parser)


def run(core: Core, args: Namespace) -> Reply:
    if args.team and args.expect_head:
        raise InvalidInput("invalid_argument", "--team excludes --expect-head")
    with flags.opened(args.file) as file:
        found = (
            team_verify(core)
            if args.team
            else verify(core, export=file, expect_head=args.expect_head)
        )
    reply = Reply(found, _lines(found))
    if found.ok:
        return reply
    return reply.failing(
        "verification_failed", f"{found.problems[0].message}; fix: {found.problems[0].fix}"
    )


def _lines(found: Verification) -> Iterator[str]:
    for problem in found.problems:
        yield from (
            terminal.coloured("red", "[FAIL]", f" {problem.message}"),
            f"    fix: {problem.fix}",
        )
    if found.ok:
        redactions = (
            f", {terminal.counted(found.redactions, 'redaction')}" if found.redactions else ""
        )
        yield terminal.coloured(
            "green",
            "[OK]",
            f" {terminal.counted(found.events, 'event')}{redactions}, head {found.head or 'none'}",
        )
    yield from (terminal.coloured("yellow", "[WARN]", f" {it}") for it in found.warnings)
    yield from (f"drift: {describe(drift)}" for drift in found.drift)
