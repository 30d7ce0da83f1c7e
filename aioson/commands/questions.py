"""How an item of the review is shown."""

from collections.abc import Iterator

from aioson.commands import terminal
from aioson.commands.learning_show import objection_line
from aioson.memory.learnings.review import Member, Question


def describe(question: Question) -> Iterator[str]:
    name = f" {question.ids[0]}" if question.text is not None else ""
    yield terminal.coloured("yellow", question.kind.replace("_", " "), f"{name}: {question.why}")
    if question.text:
        yield from terminal.indented(question.text)
    for number, member in enumerate(question.learnings, 1):
        if not question.text:
            yield from _member(member, f"{number}. " * (question.kind == "group"))
        yield from dict.fromkeys(_sightings(member))
    yield from (f"  {objection_line(it)}" for it in question.disputes)


def _member(member: Member, number: str) -> Iterator[str]:
    yield f"  {number}{' '.join(member.title.split())}"
    if member.conflicting:
        yield terminal.coloured("red", "    may conflict with the first")
    sessions = terminal.counted(member.sessions, "session")
    yield terminal.coloured("dim", f"    {member.id} ({member.type}, {sessions})")
    lines = terminal.indented(member.evidence or "")
    yield from (f"    > {line[4:]}" for line in lines if line)


def _sightings(member: Member) -> Iterator[str]:
    for it in member.seen:
        who = " for ".join(filter(None, (it.agent, it.person))) or it.session
        source = f" in {it.source}" if it.source else ""
        said = (
            f": {' '.join(it.wording.split())}" if it.wording and it.wording != member.title else ""
        )
        yield terminal.coloured("dim", f"    seen {it.time[:10]} by {who}{source}", said)
