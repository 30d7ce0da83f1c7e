"""The MCP server: what an agent may do, over stdio. One process is one session."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated
from uuid import uuid4

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from aioson.errors import AiosonError
from aioson.memory.audit import list_items
from aioson.memory.audit.history import History, history
from aioson.memory.context import load, search
from aioson.memory.core.core import Core
from aioson.memory.learnings import add
from aioson.text.fields import MAX_LIMIT
from aioson.text.vocabulary import LearningType, Match, Status, Surface, TargetType
from aioson.version import VERSION

Limit = Annotated[int, Field(ge=1, le=MAX_LIMIT)]
Agent = Annotated[str, Field(description="Your role, such as dev or qa")]
Feature = Annotated[str | None, Field(description="Slug of the feature that you are working on")]

_INSTRUCTIONS = (
    "This project's memory. Search it before you decide how to do something, load the rules that "
    "apply, and add each lesson that a later session should know."
)
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
# A search or a load changes no content, but each one adds an event to the log.
_APPENDS = ToolAnnotations(
    read_only_hint=False, destructive_hint=False, idempotent_hint=False, open_world_hint=False
)


@dataclass
class Context:
    target: str
    found: bool
    text: str | None


@dataclass
class Listing:
    items: list[list_items.Item]
    total: int


@contextmanager
def _as_tool_error() -> Iterator[None]:
    try:
        yield
    except AiosonError as error:
        raise ToolError(f"{error.reason}: {error.message}") from None


def build(core: Core) -> MCPServer:
    """The tools are coroutines that never wait, so that calls take turns on the one session."""
    server = MCPServer(
        "aioson-memory", instructions=_INSTRUCTIONS, version=VERSION, log_level="WARNING"
    )
    session_id = f"mcp-{uuid4()}"

    @server.tool(title="Search the memory", annotations=_APPENDS)
    async def memory_search(
        query: Annotated[
            str, Field(description="Words or a whole question, in English or Portuguese")
        ],
        limit: Limit = 5,
        surface: Surface = "learnings",
        include_archived: bool = False,
        match: Match = "all",
    ) -> search.Found:
        """Find learnings, rules or brain nodes. `results` hold every word; `closest`, some."""
        with _as_tool_error():
            return search.search(
                core,
                query,
                limit=limit,
                surface=surface,
                include_archived=include_archived,
                match=match,
                session_id=session_id,
            )

    @server.tool(title="Load a rule or brain", annotations=_APPENDS)
    async def context_load(
        target: Annotated[str, Field(description="rule:<slug> or brain:<slug>")],
        agent: Agent = "mcp",
        feature: Feature = None,
    ) -> Context:
        """Return the text of a rule, a brain or a brain's node, and record that you loaded it."""
        with _as_tool_error():
            text = load.text_of(core, target)
            load.load(core, target, agent, feature=feature, session_id=session_id)
        return Context(target, text is not None, text)

    @server.tool(
        title="Add a learning", annotations=_APPENDS.model_copy(update={"idempotent_hint": True})
    )
    async def learning_add(
        title: Annotated[str, Field(description="The lesson, as one sentence")],
        evidence: Annotated[str | None, Field(description="What happened that shows it")] = None,
        type: LearningType = "process",
        id: Annotated[str | None, Field(description="To add to a learning that you found")] = None,
        feature: Feature = None,
        agent: Agent = "mcp",
    ) -> add.Added:
        """Record a lesson. One that several sessions record becomes a rule at the next close."""
        with _as_tool_error():
            return add.add_learning(
                core,
                title,
                evidence=evidence,
                type=type,
                id=id,
                feature=feature,
                session_id=session_id,
                agent=agent,
            )

    @server.tool(title="List the memory", annotations=_READS)
    async def memory_list(
        type: TargetType | None = None,
        status: Status | None = None,
        limit: Limit = 100,
        offset: Annotated[int, Field(ge=0)] = 0,
    ) -> Listing:
        """List rules, brains and learnings with status and loads. `total` counts all pages."""
        with _as_tool_error():
            items = list_items.list_items(core, type=type, status=status)
        return Listing(items[offset : offset + limit], len(items))

    @server.tool(title="Tell a target's history", annotations=_READS)
    async def memory_history(
        id: Annotated[str, Field(description="rule:<slug>, brain:<slug> or learning:<id>")],
        diff: bool = False,
    ) -> History:
        """Tell when a target was created, changed, archived or restored, by whom and why."""
        with _as_tool_error():
            return history(core, id, diff=diff)

    return server
