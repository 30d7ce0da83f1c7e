"""Targets, and where the files of each type live."""

import re
import unicodedata
from typing import NamedTuple

from aioson.errors import InvalidInput
from aioson.text import fields
from aioson.text.vocabulary import TARGET_TYPES

RESERVED_NAMES = {"con", "prn", "aux", "nul"} | {
    f"{port}{number}" for port in ("com", "lpt") for number in range(10)
}
_FORBIDDEN = '<>:"|?*'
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
        return f"{FOLDERS[self.type]}/{self.stem}{ENDINGS[self.type]}"

    @property
    def stem(self) -> str:
        """A learning's id is any text, so its file spells out what Windows forbids."""
        return (
            "/".join(map(_spelled, self.slug.split("/"))) if self.type == "learning" else self.slug
        )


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
    """From `type:slug` or a file's path: the forms in which we print a target."""
    type, colon, slug = fields.name("target", typed).partition(":")
    if (named := target_of_path(typed.strip())) and named.type in types:
        return named
    if not colon or not slug.strip():
        raise InvalidInput(
            "invalid_target",
            f"{typed[:100]!r} is not a target; write <{'|'.join(types)}>:<slug>, as in rule:auth",
        )
    type = fields.choice("kind", type, types)
    return Target(type, slug_of(type, slug))


def slug_of(type: str, typed: object) -> str:
    """From a slug, `type:slug`, a file's name or its path."""
    named = target_of_path(typed) if isinstance(typed, str) else None
    if named and named.type == type:
        return named.slug
    slug = fields.slug(typed, type)
    return fields.slug(slug.removesuffix(ENDINGS[type])) if type in ("rule", "brain") else slug


def target_of_path(typed: str) -> Target | None:
    """The target of an active file or an archived copy, wherever the path starts."""
    path = typed.replace("\\", "/")
    for type, folder in FOLDERS.items():
        _, found, below = path.rpartition(f"{folder}/")
        if found and below.endswith(ENDINGS[type]):
            return Target(type, fields.slug(split_path(type, found + below)[1]))
    return None


def _spelled(name: str) -> str:
    if is_portable(name):
        return name
    bare = "".join(f"%{ord(it):02X}" if it in _FORBIDDEN else it for it in name)
    return bare if is_portable(bare) else f"{bare[:2]}%00{bare[2:]}%00"


def _unspelled(name: str) -> str:
    for character in (*_FORBIDDEN, "\0") if "%" in name else ():
        name = name.replace(f"%{ord(character):02X}", character.strip("\0"))
    return name


def is_portable(slug: str) -> bool:
    """Whether Windows can check out a file of this name."""
    return set(slug).isdisjoint(_FORBIDDEN) and not any(
        part.endswith((".", " ")) or part.partition(".")[0].lower() in RESERVED_NAMES
        for part in slug.split("/")
    )


def nfc(name: str) -> str:
    return name if name.isascii() else unicodedata.normalize("NFC", name)


def is_hidden(type: str, name: str) -> bool:
    """Whether a file or folder of this name is passed over."""
    if type == "learning":
        return name == ARCHIVE or name.startswith(".")
    return name.startswith(("_", ".")) or name.lower() == "readme.md"


def can_have_file(target: Target) -> bool:
    *folders, name = (target.stem + ENDINGS[target.type]).split("/")
    hidden = any(is_hidden(target.type, part) for part in (*folders, name))
    return not hidden and all(len(part.encode()) <= 250 for part in (*folders, name))


def split_path(type: str, path: str) -> tuple[str | None, str]:
    """The archive folder that holds the file, if any, and its name below it without the ending."""
    stem = path[len(FOLDERS[type]) + 1 : -len(ENDINGS[type])]
    stem = _unspelled(stem) if type == "learning" else stem
    if not stem.startswith(ARCHIVE + "/"):
        return None, stem
    day, slash, rest = stem[len(ARCHIVE) + 1 :].partition("/")
    return (day, rest) if slash else ("", day)


def target_at(path: str) -> Target | None:
    """The target whose active file has this path in a project."""
    for type in TARGET_TYPES:
        if path.startswith(FOLDERS[type] + "/") and path.endswith(ENDINGS[type]):
            day, stem = split_path(type, path)
            target = Target(type, nfc(stem))
            return target if day is None and can_have_file(target) else None
    return None


def split_suffix(stem: str) -> tuple[str, int]:
    """`auth-2` is (`auth`, 2), and `auth` is (`auth`, 0)."""
    found = re.fullmatch(r"(.+)-([1-9][0-9]{0,8})", stem)
    return (found[1], int(found[2])) if found else (stem, 0)


def archive_path(type: str, day: str, stem: str, suffix: int = 0) -> str:
    name = Target(type, stem).stem + (f"-{suffix}" if suffix else "")
    return f"{FOLDERS[type]}/{ARCHIVE}/{day}/{name}{ENDINGS[type]}"
