"""Tell one target's life in order: when, what, who and why, and who loaded it."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from aioson.commands import flags, terminal
from aioson.commands.reply import Reply
from aioson.memory.audit.history import Entry, History, history
from aioson.memory.core.core import Core

EXAMPLE = "aioson memory:history --id=rule:auth --diff"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--id", required=True, metavar="KIND:SLUG", help="a rule, brain, learning or feature"
    )
    parser.add_argument("--diff", action="store_true", help="show how its text changed")
    flags.add_common(parser)


def run(core: Core, args: Namespace) -> Reply:
    life = history(core, args.id, diff=args.diff)
    return Reply(life, _lines(life))


def _lines(life: History) -> Iterator[str]:
    yield f"{life.type}:{life.slug}" + ("" if life.entries else " has no recorded changes")
    for entry in life.entries:
        yield ""
        yield from _entry(entry)
    if life.loads:
        yield ""
        rows = (
            (
                it.agent,
                it.count,
                terminal.when(it.first_at),
                terminal.when(it.last_at),
                it.digest and it.digest[:12],
            )
            for it in life.loads
        )
        yield from terminal.table(("LOADED BY", "TIMES", "FIRST", "LAST", "VERSION"), rows)


def _entry(entry: Entry) -> Iterator[str]:
    actor = f" by {entry.actor}" if entry.actor else ""
    yield terminal.coloured(
        "dim", f"{terminal.when(entry.time)}  #{entry.sequence}", f"  {entry.what}{actor}"
    )
    details = {
        "author" if entry.commit else "who": entry.who,
        "reason": entry.reason,
        "feature": entry.feature,
        "learning": entry.learning,
        "path": entry.path,
        "version": entry.digest and entry.digest[:12],
        "commit": entry.commit and entry.commit[:12],
        "branch": entry.branch,
        "worktree": entry.worktree,
    }
    yield from (f"    {name}: {value}" for name, value in details.items() if value)
    for line in entry.diff.split("\n")[2:] if entry.diff else ():
        colour = {"+": "green", "-": "red"}.get(line[:1], "dim")
        yield terminal.coloured(colour, f"    {line}".rstrip())
