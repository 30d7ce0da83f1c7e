"""Record every difference between the tree and the log, and settle interrupted moves."""

from argparse import ArgumentParser, Namespace

from aioson.commands import flags, terminal
from aioson.commands.reply import Reply
from aioson.memory.core.core import Core
from aioson.memory.files.drift import Drift
from aioson.memory.files.reconcile import reconcile

EXAMPLE = "aioson memory:reconcile --dry-run"


def arguments(parser: ArgumentParser) -> None:
    flags.add_common(parser, dry_run=True)


def run(core: Core, args: Namespace) -> Reply:
    done = reconcile(core, dry_run=args.dry_run)
    summary = (
        f"{terminal.counted(len(done.changes), 'difference')} recorded"
        if done.changes
        else "the log agrees with the tree"
    )
    return Reply(done, [*map(describe, done.changes), terminal.dry(args.dry_run) + summary])


def describe(drift: Drift) -> str:
    return f"{drift.change} {drift.type}:{drift.slug}  {drift.path}".rstrip()
