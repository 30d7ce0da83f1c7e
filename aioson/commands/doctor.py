"""Say what is stale, orphaned or broken. Each hint can be pasted into a shell.

Warnings exit 0 unless --strict; a damaged store exits 1.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from aioson.commands import flags, terminal
from aioson.commands.reply import Reply
from aioson.memory.core.core import Core
from aioson.memory.doctor.doctor import Diagnosis, doctor

EXAMPLE = "aioson doctor"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--strict", action="store_true", help="exit 1 on a warning too")
    flags.add_common(parser)


def run(core: Core, args: Namespace) -> Reply:
    diagnosis = doctor(core, strict=args.strict)
    reply = Reply(diagnosis, _lines(diagnosis))
    failed = ", ".join(check.id for check in diagnosis.checks if not check.ok)
    return (
        reply if diagnosis.ok else reply.failing("checks_failed", f"these checks failed: {failed}")
    )


def _lines(diagnosis: Diagnosis) -> Iterator[str]:
    for check in diagnosis.checks:
        if check.ok:
            yield terminal.coloured(
                "green", "[OK]", f" {check.id}" + (f" ({check.detail})" if check.detail else "")
            )
            continue
        colour, mark = ("yellow", "[WARN]") if check.severity == "warning" else ("red", "[ERROR]")
        yield terminal.coloured(colour, mark, f" {check.id} ({check.detail})")
        yield f"    {check.hint}"
