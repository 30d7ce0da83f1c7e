"""Targets, and where the files of each type live."""

import re
import unicodedata
from typing import NamedTuple

from aioson.errors import InvalidInput
from aioson.text import fields
from aioson.text.vocabulary import TARGET_TYPES

ARCHIVE = "_archived"
FOLDERS = {"rule": ".aioson/rules", "brain": ".aioson/brains", "learning": ".aioson/context"}
ENDINGS = {"rule": ".md", "brain": ".brain.json", "learning": ".json"}


class Target(NamedTuple):
    type: str
    slug: str

    def __str__(self) -> str:
        return f"{self.type}:{self.slug}"

    @property
    def path(self) -> str:
        return f"{FOLDERS[self.type]}/{self.slug}{ENDINGS[self.type]}"


class File(NamedTuple):
    """A target's file, active or archived. The digest is None where the content is unknown."""

    path: str
    type: str
    slug: str
    digest: str | None

    @property
    def target(self) -> Target:
        return Target(self.type, self.slug)

    @property
    def archived(self) -> bool:
        return is_archived(self.path)


def is_archived(path: str) -> bool:
    return f"/{ARCHIVE}/" in path


def parse_target(typed: str, types: tuple[str, ...] = TARGET_TYPES) -> Target:
    type, colon, slug = typed.partition(":")
    if not colon or not slug.strip():
        raise InvalidInput(
            "invalid_target",
            f"{typed[:100]!r} is not a target; write <{'|'.join(types)}>:<slug>, as in rule:auth",
        )
    return Target(fields.choice("kind", type, types), fields.slug(slug))


def nfc(name: str) -> str:
    return name if name.isascii() else unicodedata.normalize("NFC", name)


def is_hidden(type: str, name: str) -> bool:
    """Whether a file or folder of this name is passed over."""
    if type == "learning":
        return name == ARCHIVE or name.startswith(".")
    return name.startswith(("_", ".")) or name.lower() == "readme.md"


def can_have_file(target: Target) -> bool:
    *folders, name = (target.slug + ENDINGS[target.type]).split("/")
    hidden = any(is_hidden(target.type, part) for part in (*folders, name))
    return not hidden and all(len(part.encode()) <= 250 for part in (*folders, name))


def split_path(type: str, path: str) -> tuple[str | None, str]:
    """The archive folder that holds the file, if any, and its name below it without the ending."""
    stem = path[len(FOLDERS[type]) + 1 : -len(ENDINGS[type])]
    if not stem.startswith(ARCHIVE + "/"):
        return None, stem
    day, slash, rest = stem[len(ARCHIVE) + 1 :].partition("/")
    return (day, rest) if slash else ("", day)


def target_at(path: str) -> Target | None:
    """The target whose active file has this path in a project."""
    for type in TARGET_TYPES:
        if path.startswith(FOLDERS[type] + "/") and path.endswith(ENDINGS[type]):
            target = Target(type, nfc(path[len(FOLDERS[type]) + 1 : -len(ENDINGS[type])]))
            return target if can_have_file(target) else None
    return None


def split_suffix(stem: str) -> tuple[str, int]:
    """`auth-2` is (`auth`, 2), and `auth` is (`auth`, 0)."""
    found = re.fullmatch(r"(.+)-([1-9][0-9]{0,8})", stem)
    return (found[1], int(found[2])) if found else (stem, 0)


def archive_path(type: str, day: str, stem: str, suffix: int = 0) -> str:
    return f"{FOLDERS[type]}/{ARCHIVE}/{day}/{stem}{f'-{suffix}' if suffix else ''}{ENDINGS[type]}"
