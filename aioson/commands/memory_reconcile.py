"""Record every difference between the tree and the log, and settle interrupted moves."""

from argparse import ArgumentParser, Namespace

from aioson.commands import parsing, terminal
from aioson.commands.reply import Reply
from aioson.memory.session import Session
from aioson.memory.upkeep import Drift, reconcile

EXAMPLE = "aioson memory:reconcile --dry-run"


def arguments(parser: ArgumentParser) -> None:
    parsing.add_common(parser, dry_run=True)


def run(session: Session, args: Namespace) -> Reply:
    done = reconcile(session, dry_run=args.dry_run)
    summary = (
        f"{terminal.counted(len(done.changes), 'difference')} recorded"
        if done.changes
        else "the log agrees with the tree"
    )
    return Reply(done, [*map(describe, done.changes), terminal.dry(args.dry_run) + summary])


def describe(drift: Drift) -> str:
    return f"{drift.change} {drift.type}:{drift.slug}  {drift.path}".rstrip()
