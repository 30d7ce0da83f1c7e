"""Do now what closing a feature does: pick up devlogs, and distil.

It has no timeout, and compares every learning for near-duplicates. It merges none.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from aioson.commands import flags, terminal
from aioson.commands.reply import Reply
from aioson.memory.core.core import Core
from aioson.memory.learnings.distill import Distillation, distill
from aioson.text.escaping import shell_word

EXAMPLE = "aioson learning:distill --dry-run"


def arguments(parser: ArgumentParser) -> None:
    flags.add_common(parser, dry_run=True)


def run(core: Core, args: Namespace) -> Reply:
    done = distill(core, dry_run=args.dry_run)
    return Reply(done, [*describe(done), terminal.dry(args.dry_run) + done.summary])


def describe(done: Distillation, most_pairs: int = 100) -> Iterator[str]:
    yield from (f"promoted: {id}" for id in done.promoted)
    yield from (f"for review: {id}" for id in done.for_review)
    yield from (f"already a rule: {id}" for id in done.linked)
    for pair in done.merge_candidates[:most_pairs]:
        relation = "may contradict" if pair.conflicting else "alike"
        yield f'{relation}: "{pair.title}" and "{pair.other_title}"'
        if not pair.conflicting:
            ids = f"--id={shell_word(pair.id)} --into={shell_word(pair.other)}"
            yield f"    aioson learning:merge {ids}"
    if done.waiting:
        yield f"{done.waiting} to go through with `aioson review`"
