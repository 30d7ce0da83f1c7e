"""Evidence is a list of paragraphs, each of which a learning holds once."""

from collections.abc import Callable, Iterable

_BREAK = "\n\n"


def paragraphs(evidence: str | None) -> list[str]:
    return evidence.split(_BREAK) if evidence else []


def joined(parts: Iterable[str]) -> str | None:
    return _BREAK.join(parts) or None


def unseen(evidence: str | None, is_known: Callable[[str], bool]) -> list[str]:
    """The paragraphs that are news."""
    news = [text for text in paragraphs(evidence) if text.strip() and not is_known(text)]
    # A code block with parts left out would mislead.
    return paragraphs(evidence) if news and "```" in (evidence or "") else news
