"""Close a feature in features.md. After a PASS, pick up devlogs and distil.

Distillation turns each process or quality learning that enough sessions have seen into
a rule. If it fails or times out, the feature stays closed and the exit code is 0.
"""

from argparse import ArgumentParser, Namespace

from aioson.commands import flags
from aioson.commands.learning_distill import describe
from aioson.commands.reply import Reply
from aioson.memory.core.core import Core
from aioson.memory.learnings.close import close_feature

EXAMPLE = "aioson feature:close --slug=checkout --verdict=PASS"


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--slug", "--feature", required=True, help="the feature")
    flags.add_choice(
        parser, "--verdict", ("PASS", "FAIL", "ABANDONED"), "how it ended", required=True
    )
    add("--no-distill", action="store_true", help="skip distillation this once")
    add("--notes", metavar="TEXT", help="kept in the log")
    add("--residual", metavar="TEXT", help="what is left to do; kept in the log")
    for flag in ("--force", "--no-archive", "--no-trim"):
        add(flag, action="store_true", help="accepted for the Node tool's scripts; no effect")
    flags.add_common(parser)


def run(core: Core, args: Namespace) -> Reply:
    closed = close_feature(
        core,
        args.slug,
        args.verdict,
        distill=not args.no_distill,
        notes=args.notes,
        residual=args.residual,
    )
    lines = [f"closed {closed.slug}: {closed.status}"]
    if closed.skipped:
        lines.append(f"distillation skipped: {closed.skipped}")
    if closed.distillation:
        lines += describe(closed.distillation, most_pairs=5)
    return Reply(closed, lines)
