"""Serve the memory to an agent over MCP, on standard input and output.

It needs the extra `aioson[mcp]`. Verbs that are for people only are not offered.
"""

from argparse import ArgumentParser, Namespace
from importlib.util import find_spec

from aioson.commands import parsing
from aioson.commands.reply import Reply
from aioson.errors import AiosonError
from aioson.memory.session import Session

EXAMPLE = "aioson mcp"


def arguments(parser: ArgumentParser) -> None:
    parsing.add_common(parser, json=False)


def run(session: Session, args: Namespace) -> Reply:
    if not find_spec("mcp"):
        raise AiosonError(
            "mcp_not_installed",
            "the server needs the extra `mcp`: install aioson again as `aioson[mcp]`",
        )
    from aioson.mcp_server import build

    build(session).run()
    return Reply(None)
