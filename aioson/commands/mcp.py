"""Serve the memory to an agent over MCP, on standard input and output.

It needs the extra `aioson[mcp]`. Verbs that are for people only are not offered.
"""

import os
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec

from aioson.commands import flags
from aioson.commands.reply import Reply
from aioson.errors import AiosonError
from aioson.memory.core.actors import GUARD
from aioson.memory.core.core import Core

EXAMPLE = "aioson mcp"


def arguments(parser: ArgumentParser) -> None:
    flags.add_common(parser, json=False)


def run(core: Core, args: Namespace) -> Reply:
    if not find_spec("mcp"):
        raise AiosonError(
            "mcp_not_installed",
            "the server needs the extra `mcp`: install aioson again as `aioson[mcp]`",
        )
    from aioson.agents.mcp_server import build

    os.environ[GUARD] = "1"  # all that this process records is an agent's
    build(core).run()
    return Reply(None)
