"""Gives an agent what it should know now, and records exactly what that was."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from sqlite3 import Connection
from typing import NamedTuple

from aioson.events import catalog
from aioson.events.catalog import Given
from aioson.events.event import PROJECT
from aioson.memory.context import layout
from aioson.memory.context.layout import Offer, Page
from aioson.memory.context.offers import MOST_FOR_A_TEXT, Offers, distinct
from aioson.memory.core import actors
from aioson.memory.core.core import Core
from aioson.memory.core.unit import Unit
from aioson.memory.files.catch_up import catch_up
from aioson.projections import sessions
from aioson.text import fields, times
from aioson.text.targets import Target
from aioson.text.vocabulary import TARGET_TYPES
from aioson.waiting import WRITER_WAIT

BUDGET = 8000
MAX_BUDGET = 1_000_000
_MOST_FILES = 100


@dataclass
class Recalled:
    type: str
    id: str
    why: str


@dataclass
class Recall:
    """`omitted` counts what did not fit the budget."""

    text: str
    items: list[Recalled]
    omitted: int
    already_told: int


class Listener(NamedTuple):
    agent: str | None
    session: str | None
    subagent: str | None
    fresh: bool = False


def recall(
    core: Core,
    *,
    task: str | None = None,
    files: Sequence[str] = (),
    error: str | None = None,
    agent: str | None = None,
    session_id: str | None = None,
    budget: int = BUDGET,
    subagent: str | None = None,
    client: str | None = None,
    fresh: bool = False,
    wait: float = WRITER_WAIT,
    suggest: bool = False,
) -> Recall:
    """What bears on a task, on files or on an error; with none of them, the briefing.

    `agent` is a role, and `client` the program, which is recorded where there is no role.
    `fresh` says that the context was emptied. With `suggest`, an error that recalls nothing
    brings the advice to record it, once in a session.
    """
    deadline = time.monotonic() + wait
    if type(budget) is not int or not 1 <= budget <= MAX_BUDGET:
        raise fields.invalid(f"the budget must be from 1 to {MAX_BUDGET} characters, not {budget}")
    role = fields.agent(agent) if agent else None
    name = role or (fields.agent(client) if client else actors.client())
    listener = Listener(name, actors.session(session_id), fields.session(subagent), fresh)
    typed = [files] if isinstance(files, str) else files[:_MOST_FILES]
    paths = list(filter(None, (core.project.relative(fields.name("file", it)) for it in typed)))
    asked = {"error": error is not None, "task": task is not None, "file": bool(typed)}
    trigger = next((it for it, is_asked in asked.items() if is_asked), "briefing")
    if not core.project.exists:
        return Recall("", [], 0, 0)
    if failure := catch_up(core, TARGET_TYPES, wait):
        raise failure
    more: dict[str, int] = {}
    with core.read(as_writer=True, wait=0) as db:
        source = Offers(db, core.project, role, core.notice)
        if trigger == "briefing":
            offers, more = source.briefing(budget)
        else:
            offers = _bearing(source, task, error, paths)
        if suggest and trigger == "error" and not offers and listener.session:
            trigger = "suggestion"
        page, told = _page(db, listener, trigger, offers, more, budget)
    if page.text:
        with core.write(wait=max(0, deadline - time.monotonic()), durable=False) as unit:
            if listener.session:  # again, since a hook beside this one may just have spoken
                page, told = _page(unit.db, listener, trigger, offers, more, budget)
            if page.text:
                record(unit, listener, trigger, page, paths)
    items = [Recalled(it.type, it.id, it.why) for it in page.shown]
    return Recall(page.text, items, page.omitted, told)


def _bearing(source: Offers, task: str | None, error: str | None, paths: list[str]) -> list[Offer]:
    found = []
    for text, is_error in ((error, True), (task, False)):
        if text and not text.isspace():
            found += source.for_text(text.encode(errors="replace").decode(), is_error=is_error)
    for_files = [offer for path in paths for offer in source.for_file(path)]
    return distinct([*distinct(found)[:MOST_FOR_A_TEXT], *for_files])


def _page(
    db: Connection,
    listener: Listener,
    trigger: str,
    offers: list[Offer],
    more: dict[str, int],
    budget: int,
) -> tuple[Page, int]:
    """The text, and how many offers the listener has had already."""
    is_known = listener.session and not listener.fresh
    told = sessions.told(db, listener.session or "", listener.subagent) if is_known else set()
    opening = {"briefing": layout.USAGE, "suggestion": layout.SUGGESTION}.get(trigger, "")
    now = times.now()
    if (trigger, False, "") in told and opening:
        # Only what changed on the page is news, and not what had no room on it.
        offers, more, opening = layout.lay_out(offers, more, opening, budget, now).shown, {}, ""
    whole = {target for target, listed, _ in told if not listed}
    news = [
        it
        for it in offers
        if told.isdisjoint({(it.target, False, it.version), (it.target, it.listed, it.version)})
        and not (it.listed and it.type == "learning" and it.target in whole)
    ]
    return layout.lay_out(news, more, opening, budget, now), len(offers) - len(news)


def record(unit: Unit, listener: Listener, trigger: str, page: Page, paths: list[str]) -> None:
    agent, session, subagent, fresh = listener
    items = [
        Given(type=it.type, id=it.id, why=it.why, version=it.version, listed=it.listed or None)
        for it in page.shown
    ]
    delivery = unit.append(
        catalog.DELIVERED,
        PROJECT,
        trigger=trigger,
        items=items,
        text=page.text,
        agent=agent,
        session=session,
        subagent=subagent,
        files=paths or None,
        fresh=fresh or None,
        **unit.place,
    )
    for offer in page.shown:
        if offer.type in catalog.LOADED and not offer.listed:
            unit.append(
                catalog.LOADED[offer.type],
                offer.target,
                path=Target(offer.type, offer.id).path,
                agent=agent or "unknown",
                session=session,
                subagent=subagent,
                digest=offer.version.partition("+")[0] if offer.type == "rule" else None,
                delivery=delivery.sequence,
                **unit.place,
            )
