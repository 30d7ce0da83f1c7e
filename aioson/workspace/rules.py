"""The text of a rule: the one that a promotion writes, and the lessons that any rule states."""

import re

from aioson.text import frontmatter
from aioson.text.fields import MAX_CHARACTERS
from aioson.text.secrets import mask

MAX_EVIDENCE_BYTES = 2048
_MOST_PATHS = 50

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


def render(slug: str, title: str, evidence: str | None, learning: str, paths: list[str]) -> bytes:
    """With no count or date, so that two clones that promote one lesson write the same bytes."""
    title, evidence = mask(title), evidence and _shortened(mask(evidence))  # 0.1.0 masked less
    keys = {"name": slug, "description": title, "learning": learning}
    header = frontmatter.render(keys | {"paths": paths[:_MOST_PATHS]} if paths else keys)
    paragraphs = [header.rstrip(), f"# {' '.join(title.split())}"]
    paragraphs += ["## Evidence", evidence] if evidence else []
    return ("\n\n".join(paragraphs) + "\n").encode()
