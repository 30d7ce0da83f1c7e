"""The MCP server's tools: what an agent may do, over stdio."""

import os
from dataclasses import dataclass, replace
from typing import Annotated

from mcp.types import ToolAnnotations
from pydantic import Field

from aioson.agents import replies
from aioson.agents.mcp_caller import Caller
from aioson.agents.mcp_calls import Server
from aioson.errors import Refused, unless_unwritable
from aioson.memory.audit.history import History, history
from aioson.memory.audit.list_items import Item, list_items
from aioson.memory.context.read import read, record_given
from aioson.memory.context.recall import BUDGET, Recall, recall
from aioson.memory.context.search import Found, search
from aioson.memory.core.core import Core
from aioson.memory.learnings.add import Added, add_learning
from aioson.memory.learnings.dispute import Disputed, dispute
from aioson.text.fields import MAX_LIMIT
from aioson.text.vocabulary import LearningType, Match, Status, Surface, TargetType
from aioson.workspace.project import home

Limit = Annotated[int, Field(ge=1, le=MAX_LIMIT)]
Offset = Annotated[int, Field(ge=0, description="The `next_offset` of the last reply, to go on")]
Agent = Annotated[str | None, Field(description="Your role, such as dev or qa")]
Files = Annotated[list[str] | None, Field(description="Paths of files in the project")]
Feature = Annotated[str | None, Field(description="Slug of the feature that you are working on")]
Name = Annotated[
    str, Field(description="rule:<slug>, brain:<slug>, learning:<id>, an id or a path")
]

_INSTRUCTIONS = (
    "This project's memory. Recall or search before you decide how to do something, load the "
    "rules that apply, and add each lesson that a later session should know."
)
_ADVICE = (
    "Your lesson is recorded. If one in `similar` says the same, repeat this call with `same_as` "
    "set to its id (rule:<id> for a rule). If your lesson shows it to be wrong, with `replaces`."
)
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
# A search or a load changes no content, but each one adds an event to the log.
_APPENDS = ToolAnnotations(
    read_only_hint=False, destructive_hint=False, idempotent_hint=False, open_world_hint=False
)
_ADDS = _APPENDS.model_copy(update={"idempotent_hint": True})


@dataclass
class AddedWithAdvice(Added):
    advice: str | None


@dataclass
class FoundPage(Found):
    next_offset: int | None


@dataclass
class Context:
    target: str
    found: bool
    text: str
    next_offset: int | None


@dataclass
class Listing:
    items: list[Item]
    total: int
    next_offset: int | None


@dataclass
class HistoryPage(History):
    next_offset: int | None


def build(core: Core) -> Server:
    root = core.project.root
    if root == home() or os.path.dirname(root) == root:
        raise Refused(
            "not_a_project",
            f"the server was started in {root}, which is no project; start it in one, or give "
            "its path: `aioson-memory mcp PATH`",
        )
    server = Server(core, _INSTRUCTIONS)

    @server.operation("Recall what bears on the work", _APPENDS)
    def memory_recall(
        core: Core,
        caller: Caller,
        task: Annotated[str | None, Field(description="What you are about to do")] = None,
        files: Files = None,
        error: Annotated[str | None, Field(description="The output of what failed")] = None,
        agent: Agent = None,
        budget: Annotated[int, Field(ge=1, le=BUDGET, description="In characters")] = BUDGET,
        fresh: Annotated[bool, Field(description="Your context was compacted or cleared")] = False,
    ) -> Recall:
        """Rules and notes for a task, files or an error; with none of them, the briefing.

        An empty `text` means that nothing bears on it, or that you have been told already.
        """
        found = recall(
            core,
            task=task,
            files=files or (),
            error=error,
            agent=agent or caller.role,
            client=caller.name,
            session_id=caller.session,
            subagent=caller.subagent,
            budget=budget,
            fresh=fresh,
        )
        # The text is on record, and so goes whole. Only the list of its items may be cut.
        return replies.page(
            len(found.items), 0, lambda part, rest: replace(found, items=found.items[part])
        )

    @server.operation("Search the memory", _APPENDS)
    def memory_search(
        core: Core,
        caller: Caller,
        query: Annotated[
            str, Field(description="Words or a whole question, in English or Portuguese")
        ],
        limit: Limit = 5,
        surface: Surface = "all",
        include_archived: bool = False,
        match: Match = "all",
        offset: Offset = 0,
    ) -> FoundPage:
        """Find learnings, rules or brain nodes. `results` hold every word; `closest`, some."""
        found = search(
            core,
            query,
            limit=limit,
            surface=surface,
            include_archived=include_archived,
            match=match,
            session_id=caller.session,
        )
        hits = replies.clipped(found.results + found.closest)

        def reply(part: slice, rest: int | None) -> FoundPage:
            shown, exact = hits[part], max(0, found.total - offset)
            return FoundPage(
                query, found.sanitized_query, shown[:exact], found.total, shown[exact:], rest
            )

        return replies.page(len(hits), offset, reply)

    @server.operation("Load a rule, brain or learning", _APPENDS)
    def context_load(
        core: Core,
        caller: Caller,
        target: Name,
        agent: Agent = None,
        feature: Feature = None,
        offset: Offset = 0,
    ) -> Context:
        """Return the whole text of a rule, a brain, a brain's node or a learning."""
        named, text = read(core, target)
        page = replies.page(
            len(text), offset, lambda part, rest: Context(str(named), True, text[part], rest)
        )
        with unless_unwritable():
            record_given(
                core,
                named,
                page.text,
                agent or caller.name,
                feature=feature,
                session_id=caller.session,
                subagent=caller.subagent,
                is_start=not offset,
            )
        return page

    @server.operation("Add a learning", _ADDS)
    def learning_add(
        core: Core,
        caller: Caller,
        title: Annotated[str, Field(description="The lesson, as one sentence")],
        evidence: Annotated[str | None, Field(description="What happened that shows it")] = None,
        type: LearningType = "process",
        id: Annotated[str | None, Field(description="To add to a learning that you found")] = None,
        feature: Feature = None,
        agent: Agent = None,
        files: Files = None,
        same_as: Annotated[str | None, Field(description="It says the same as this")] = None,
        replaces: Annotated[str | None, Field(description="It corrects this")] = None,
    ) -> AddedWithAdvice:
        """Record a lesson. One that independent sessions record becomes a rule at a close.

        `same_as` and `replaces` take a learning's id or rule:<slug>.
        """
        added = add_learning(
            core,
            title,
            evidence=evidence,
            type=type,
            id=id,
            feature=feature,
            session_id=caller.session,
            agent=agent or caller.name,
            files=files or (),
            same_as=same_as,
            replaces=replaces,
        )
        return AddedWithAdvice(**vars(added), advice=_ADVICE if added.similar else None)

    @server.operation("Dispute a learning or a rule", _ADDS)
    def learning_dispute(
        core: Core,
        caller: Caller,
        id: Annotated[str, Field(description="A learning's id, or rule:<slug>")],
        reason: Annotated[str, Field(description="What shows that it is wrong")],
        agent: Agent = None,
    ) -> Disputed:
        """Say that it is wrong. A person decides; until then a rule stays in force."""
        return dispute(core, id, reason, agent=agent or caller.name, session_id=caller.session)

    @server.operation("List the memory", _READS)
    def memory_list(
        core: Core,
        caller: Caller,
        type: TargetType | None = None,
        status: Status | None = None,
        limit: Limit = 100,
        offset: Offset = 0,
    ) -> Listing:
        """List rules, brains and learnings with status and loads. `total` counts all pages."""
        items = list_items(core, type=type, status=status)
        end = min(len(items), offset + limit)
        more = end if end < len(items) else None
        return replies.page(
            end, offset, lambda part, rest: Listing(items[part], len(items), rest or more)
        )

    @server.operation("Tell a target's history", _READS)
    def memory_history(
        core: Core, caller: Caller, id: Name, diff: bool = False, offset: Offset = 0
    ) -> HistoryPage:
        """Tell when a target was created, changed, archived or restored, by whom and why."""
        life = history(core, id, diff=diff)
        rows = [*life.entries, *life.loads]

        def reply(part: slice, rest: int | None) -> HistoryPage:
            shown, entries = replies.clipped(rows[part][:100]), max(0, len(life.entries) - offset)
            rest = offset + len(shown) if len(shown) < len(rows[part]) else rest
            return HistoryPage(life.type, life.slug, shown[:entries], shown[entries:], rest)

        return replies.page(len(rows), offset, reply)

    return server
