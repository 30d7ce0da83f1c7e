"""Record the lessons in aioson-logs/devlog-*.md and .aioson/learnings/.

No file is changed, and a second run adds only what is new. A devlog that cannot be
read is reported, and the others go on.
"""

from argparse import ArgumentParser, Namespace

from aioson.commands import flags, terminal
from aioson.commands.reply import Reply
from aioson.memory.core.core import Core
from aioson.memory.learnings.devlogs import process_devlogs

EXAMPLE = "aioson devlog:process"


def arguments(parser: ArgumentParser) -> None:
    flags.add_common(parser, dry_run=True)


def run(core: Core, args: Namespace) -> Reply:
    done = process_devlogs(core, dry_run=args.dry_run)
    lines = [f"added {id}" for id in done.added] + [f"reinforced {id}" for id in done.reinforced]
    files = terminal.counted(len(done.devlogs), "file")
    summary = f"{files} read: {len(done.added)} added, {len(done.reinforced)} reinforced"
    failed = f", {len(done.failed)} failed" if done.failed else ""
    return Reply(done, [*lines, terminal.dry(args.dry_run) + summary + failed])
