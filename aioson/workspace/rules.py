"""The text of a rule: the one that a promotion writes, and the lessons that any rule states."""

import re

from aioson.text import frontmatter
from aioson.text.fields import MAX_CHARACTERS
from aioson.text.secrets import mask

MAX_EVIDENCE_BYTES = 2048

_HEADING = re.compile(r"^# +(\S.*)", re.MULTILINE)


def titles_of(text: str) -> list[str]:
    values, body = frontmatter.split(text, ("title", "description"))
    heading = _HEADING.search(body)
    found = (values.get("title"), heading and heading[1].strip(), values.get("description"))
    return [title[: MAX_CHARACTERS["title"]] for title in dict.fromkeys(found) if title]


def _shortened(evidence: str) -> str:
    if len(raw := evidence.encode()) <= MAX_EVIDENCE_BYTES:
        return evidence
    kept = raw[: MAX_EVIDENCE_BYTES - 8].decode(errors="ignore")
    return kept.rstrip() + "…" + "\n```" * (kept.count("```") % 2)


def render(slug: str, title: str, evidence: str | None, learning: str, sessions: int) -> bytes:
    # An earlier release masked less.
    title, evidence = mask(title), evidence and _shortened(mask(evidence))
    header = frontmatter.render({"name": slug, "description": title, "learning": learning})
    seen = f"Seen in {sessions} session{'s' * (sessions != 1)}."
    paragraphs = filter(
        None, (header.rstrip(), f"# {' '.join(title.split())}", "## Evidence", evidence, seen)
    )
    return ("\n\n".join(paragraphs) + "\n").encode()
