"""Read one hook event of a coding agent on standard input: recall for it, and record loads.

It prints only the agent's JSON, always exits 0, and never creates a project. `doctor` shows
failures.
"""

from argparse import ArgumentParser, Namespace

from aioson.agents.clients import CLIENTS
from aioson.agents.hook.main import handle_stdin
from aioson.commands.reply import Reply
from aioson.memory.core.core import Core

EXAMPLE = "aioson hook < event.json"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", default=".", help="not used: the event names the file")
    parser.add_argument(
        "--client",
        choices=[name for name, client in CLIENTS.items() if client.hooks_file],
        help="the agent that sends the event (default: told from the event)",
    )


def run(core: Core, args: Namespace) -> Reply:
    handle_stdin(args.client)
    return Reply(None)
