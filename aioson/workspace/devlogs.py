"""The lessons in a devlog, and in a note that the Node tool wrote under `.aioson/learnings`."""

import glob
import os
import re
import textwrap
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from aioson.text import frontmatter
from aioson.text.vocabulary import TAGS

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

DEVLOGS = "aioson-logs"
NOTES = ".aioson/learnings"

_TAG = re.compile(
    rf"[*_`]*(?:[\[(] *({'|'.join(TAGS)}) *[\])](?!\()|\*\*({'|'.join(TAGS)}):?\*\*)[*_`]*[ :]*",
    re.IGNORECASE,
)
_CHECKBOX = re.compile(r"\[[ xX]\] +")
# The first group stays: code, or all that follows a comment that is never closed.
_COMMENT = re.compile(r"(```.*?(?:```|\Z)|`[^`\n]*`|<!--(?!.*?-->).*)|<!--.*?-->", re.DOTALL)
_SECTION = re.compile(
    r"learnings|(?:(?:key|main|new|session|today's|what (?:i|we)|things|principais) )?"
    r"(?:learnings?|lessons?|learned|learnt|aprendizados?|aprendizagens|li[cç][oõ]es)"
    r"(?: (?:learned|learnt|aprendidas))?(?: (?:from|in|for|today|this|da|de|do)\b|\W*+$)",
    re.IGNORECASE,
)
_DECORATION = re.compile(r"[\W\d_]*")
_OTHER_SECTION = re.compile(
    r"^(?:#+ |\*\*).{0,40}(?:learnings|learn(?:ed|t)|lessons|aprendi|li[cç][oõ]es).*"
    r"|^(?:learnings|lessons(?: learned)?):? *$",
    re.IGNORECASE | re.MULTILINE,
)
# An agent that had nothing to say says so, often in the same words.
_NOTHING = re.compile(
    r"\W*+(?:(?:none|n/a|nothing|nenhuma?|nada|no (?:new )?(?:learnings?|lessons?))"
    r"(?: (?:new|notable|yet|today|to (?:report|note|add)"
    r"|(?:in |for )?this \w+|novo|nesta \w+))*)?\W*+",
    re.IGNORECASE,
)


class Bullet(NamedTuple):
    line: int
    tag: str
    title: str
    evidence: str


class Devlog(NamedTuple):
    header: dict[str, str]
    bullets: list[Bullet]


def find(root: str) -> list[str]:
    """Devlogs come first: a note repeats a lesson without saying in which session it was seen."""
    devlogs = glob.glob(f"{DEVLOGS}/*", root_dir=root)
    notes = glob.glob(f"{NOTES}/**/*.md", root_dir=root, recursive=True)
    found = (
        *sorted(path for path in devlogs if re.fullmatch(r".*[/\\]devlog-.*\.md", path.lower())),
        *sorted(
            path
            for path in notes
            if os.path.basename(path).lower() not in ("index.md", "readme.md")
        ),
    )
    return [path.replace(os.sep, "/") for path in found]


def strays(root: str) -> list[str]:
    """Text files in the devlogs' folder that `find` passes over."""
    paths = glob.glob(f"{DEVLOGS}/**", root_dir=root, recursive=True)
    return sorted(
        {
            path.replace(os.sep, "/")
            for path in paths
            if path.lower().endswith((".md", ".markdown", ".txt"))
            and not os.path.basename(path).lower().startswith(("readme.", "_"))
        }.difference(find(root))
    )


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").disable(["inline", "text_join"])


def _plainly_spaced(text: str) -> str:
    """Pasted text has no-break spaces, and Markdown sees no bullet or heading before one."""
    return "\n".join(line.rstrip() for line in text.replace("\u00a0", " ").split("\n"))


def _uncommented(text: str) -> str:
    """Comments become blank lines. Markdown would let one that opens inside a bullet end there."""
    return _COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)


def parse_devlog(text: str) -> Devlog:
    header, body = frontmatter.split(
        _plainly_spaced(text), ("agent", "feature", "session_key", "processed_at")
    )
    return Devlog(
        header, list(_bullets(_uncommented(body), max(0, text.count("\n") - body.count("\n"))))
    )


def _is_section(heading: str) -> bool:
    return bool(_SECTION.match(_DECORATION.sub("", heading, count=1).rstrip("*_ ")))


def _bullets(body: str, lines_before: int, default: str | None = None) -> Iterator[Bullet]:
    tokens, lines = _markdown().parse(body), body.split("\n")
    section = ""  # the tag of the open Learnings heading, such as h2
    for place, token in enumerate(tokens):
        if token.type == "heading_open" and token.level == 0:
            if not section or token.tag <= section:
                section = token.tag if _is_section(tokens[place + 1].content) else ""
        elif section and token.type == "list_item_open" and token.level == 1 and token.map:
            first = tokens[place + 1]
            is_text = first.type == "paragraph_open"
            written = (tokens[place + 2] if is_text else first).content
            title = " ".join(written.split())
            if box := _CHECKBOX.match(title):
                title = title[box.end() :]
            tag = _TAG.match(title)
            title = title[tag.end() :] if tag else title
            rest = "\n".join(lines[(first.map or token.map)[1] : token.map[1]])
            evidence = textwrap.dedent(rest).strip()
            line = lines_before + token.map[0] + 1
            type = (tag[1] or tag[2]).lower() if tag else default or "process"
            group = title.strip("*_: ").lower() or (type if tag else "")
            if group in TAGS and evidence and not default:
                yield from _bullets(f"# Learnings\n{evidence}", line - 1, group)  # grouped by type
            elif not _NOTHING.fullmatch(title):
                yield Bullet(line, type, title, evidence)


def overlooked_heading(text: str) -> str | None:
    """A heading that looks as if lessons stand under it, in a devlog that gave none."""
    found = _OTHER_SECTION.search(text)
    return (
        found[0].strip() if found and not (found[0][0] == "#" and _is_section(found[0])) else None
    )


def parse_note(text: str) -> Devlog:
    header, body = frontmatter.split(
        _plainly_spaced(text), ("learning_id", "type", "feature_slug", "title")
    )
    paragraphs = [part.strip() for part in re.split(r"\n\s*\n|(?<=\n)(?=# )", body) if part.strip()]
    heading = next(
        (part[2:].partition("\n")[0].strip() for part in paragraphs if part[:2] == "# "), ""
    )
    title = header.get("title") or heading
    if not title:
        return Devlog(header, [])
    rest = [part.removeprefix(f"# {title}").strip() for part in paragraphs]
    evidence = "\n\n".join(part for part in rest if part not in ("", title))
    tag = header.get("type", "").lower()
    return Devlog(header, [Bullet(1, tag if tag in TAGS else "process", title, evidence)])
