"""Read one Claude Code hook event on standard input; if a rule or brain was read, record it.

It prints nothing, always exits 0, and never creates a project. `doctor` shows failures.
"""

from argparse import ArgumentParser, Namespace

from aioson.agents.hook import handle_stdin
from aioson.commands.reply import Reply
from aioson.memory.core.core import Core

EXAMPLE = "aioson hook < event.json"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", default=".", help="not used: the event names the file")


def run(core: Core, args: Namespace) -> Reply:
    handle_stdin()
    return Reply(None)
