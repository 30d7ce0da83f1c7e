"""How the MCP server takes a call: its arguments, its thread, and its failure."""

import inspect
from collections.abc import Callable
from contextlib import closing, suppress
from contextvars import ContextVar
from functools import wraps
from threading import Event
from typing import Any

from anyio import to_thread
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from aioson import waiting
from aioson.agents import mcp_caller, replies
from aioson.agents.clients import CALLER, PROGRAM
from aioson.errors import AiosonError, InvalidInput
from aioson.memory.core.core import Core
from aioson.memory.core.pool import Pool
from aioson.text import fields
from aioson.version import VERSION

_caller: ContextVar[mcp_caller.Caller] = ContextVar("caller")


class Server(MCPServer):
    def __init__(self, core: Core, instructions: str) -> None:
        super().__init__(PROGRAM, instructions=instructions, version=VERSION, log_level="WARNING")
        self._pool = Pool(core)
        self._stranger = mcp_caller.unannounced()
        self._parameters: dict[str, dict[str, Any]] = {}

    def operation(self, title: str, hints: ToolAnnotations) -> Callable[[Callable[..., Any]], None]:
        """Offer a function as a tool. It runs in a thread, so its waiting stalls no ping."""

        def offer(function: Callable[..., Any]) -> None:
            @wraps(function)
            async def tool(**arguments: Any) -> Any:
                is_over = Event()
                try:
                    return await to_thread.run_sync(
                        self._run, function, arguments, is_over, abandon_on_cancel=True
                    )
                finally:
                    is_over.set()

            signature = inspect.signature(function)
            offered = list(signature.parameters.values())[2:]  # after the core and the caller
            tool.__dict__["__signature__"] = signature.replace(parameters=offered)
            self.tool(title=title, annotations=hints)(tool)

        return offer

    def _run(self, function: Callable[..., Any], arguments: dict[str, Any], is_over: Event) -> Any:
        waiting.is_cancelled.set(is_over.is_set)
        caller = _caller.get()
        try:
            with self._pool.lent() as core:
                if not (tree := caller.other_tree(core.project)):
                    return function(core, caller, **arguments)
                with closing(core.at(tree)) as there:
                    return function(there, caller, **arguments)
        except AiosonError as error:
            raise ToolError(f"{error.reason}: {replies.clip(error.message)}") from None

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        if not self._parameters:
            tools = await self.list_tools()
            self._parameters = {it.name: it.input_schema["properties"] for it in tools}
        arguments, meta = dict(arguments), context and context.request_context.meta
        _caller.set(mcp_caller.announced(arguments.pop(CALLER, None), meta) or self._stranger)
        if name in self._parameters:
            arguments = _as_meant(arguments, self._parameters[name])
        return await super().call_tool(name, arguments, context)


def _as_meant(arguments: dict[str, Any], parameters: dict[str, Any]) -> dict[str, Any]:
    """Models send null or "" for what they leave out, and a choice in any letter case."""
    given = {key: value for key, value in arguments.items() if value not in (None, "", [])}
    if unknown := sorted(given.keys() - parameters.keys()):
        raise ToolError(
            f"invalid_argument: there is no argument {unknown[0][:100]!r}, so nothing was done; "
            f"the arguments are {', '.join(parameters)}"
        )
    for key, value in given.items():
        forms = parameters[key].get("anyOf", [parameters[key]])
        if choices := forms[0].get("enum"):
            with suppress(InvalidInput):  # the SDK then lists the choices
                given[key] = fields.choice(key, value, choices)
        elif forms[0].get("type") == "string" and type(value) is int:
            given[key] = str(value)
        elif forms[0].get("type") == "array" and type(value) is str and value[0] != "[":
            given[key] = [value]
    return given
