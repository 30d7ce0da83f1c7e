"""Finds and reads the files of targets. Every path is relative to the project."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from aioson.errors import InvalidInput
from aioson.text import fields
from aioson.text.digests import sha256
from aioson.text.targets import (
    ARCHIVE,
    ENDINGS,
    FOLDERS,
    Target,
    can_have_file,
    is_hidden,
    nfc,
    split_suffix,
)


class Content(NamedTuple):
    data: bytes | None  # None above the size limit
    digest: str
    size: int

    @property
    def other_endings(self) -> list[str]:
        """The digests that the file has with LF and with CRLF, as git may check it out."""
        if self.data is None:
            return []
        plain = self.data.replace(b"\r\n", b"\n")
        return [sha256(it) for it in (plain, plain.replace(b"\n", b"\r\n"))]

    @property
    def text(self) -> str:
        return (self.data or b"").decode("utf-8-sig", "replace")


def content_of(data: bytes) -> Content:
    kept = data if len(data) <= fields.MAX_FILE_BYTES else None
    return Content(kept, sha256(data), len(data))


def read(path: str) -> Content:
    with open(path, "rb", buffering=0) as file:
        if os.fstat(file.fileno()).st_size > fields.MAX_FILE_BYTES:
            import hashlib

            return Content(None, hashlib.file_digest(file, "sha256").hexdigest(), file.tell())
        return content_of(file.readall())


def _is_slug(name: str) -> bool:
    """A file that no slug can name is not a target's."""
    try:
        return (name.isascii() and name.replace("-", "").isalnum()) or fields.slug(name) == name
    except InvalidInput:
        return False


_BAD_NAME = "has a name that no slug can spell; rename it"


def _why_stray(type: str, name: str, entry: os.DirEntry[str]) -> str | None:
    """For a file with another ending, unless it is plainly an attachment or a script."""
    if entry.is_dir():
        return "is a link to a folder, which is not followed; copy the folder in"
    ending = name.rpartition(".")[2].lower() if "." in name else "txt"
    is_text = ending in ("md", "mdc", "mdx", "markdown", "txt", "rst", "adoc")
    if is_text if type == "rule" else ending in ("json", "jsonc", "json5", "yaml", "yml", "brain"):
        return f"is not read as a {type}; rename it to end in {ENDINGS[type]}, or to start with _"
    return None


class Tree:
    """One look at the disk: folders are listed once, so make a new one after a change."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.skipped: dict[str, str] = {}  # files that were met and cannot be indexed, and why
        self._listings: dict[str, dict[str, os.DirEntry[str]]] = {}

    def read(self, path: str) -> Content:
        return read(f"{self.root}/{path}")

    def digest(self, path: str) -> str | None:
        try:
            content = self.read(path)
        except OSError as error:
            self.skipped[path] = f"cannot be read ({error.strerror}); check its permissions"
            return None
        return content.digest

    def text(self, path: str) -> str:
        """The file's text, for a reader who must not get it garbled."""
        from aioson.text import problems

        content = self.read(path)
        if why := problems.in_file(content.data):
            reason = "file_too_large" if content.data is None else "file_unreadable"
            raise InvalidInput(reason, f"{path} {why}")
        return content.text

    def is_plain_file(self, path: str) -> bool:
        return os.path.isfile(full := f"{self.root}/{path}") and not os.path.islink(full)

    def refuse_linked_folders(self, type: str, path: str) -> None:
        folder = path.rpartition("/")[0]
        while len(folder) > len(FOLDERS[type]):
            if os.path.islink(f"{self.root}/{folder}"):
                raise InvalidInput(
                    "invalid_slug", f"{folder} is a symbolic link, so {path} could leave its folder"
                )
            folder = folder.rpartition("/")[0]

    def files(self, type: str, *, nested: bool = True) -> list[str]:
        """Every file of this type, archived copies included."""
        found = list(self._walk(type, FOLDERS[type], nested))
        if archive := self._subfolder(FOLDERS[type], ARCHIVE):
            found += self._walk(type, archive, True)
        return found

    def files_like(self, target: Target) -> list[str]:
        """The target's active file, and each archived file whose name could be a copy of it."""
        if not can_have_file(target):
            return []
        *parents, stem = target.stem.split("/")
        base, ending = FOLDERS[target.type], ENDINGS[target.type]
        found = []
        if folder := self._subfolder(base, *parents):
            found += self._files_named(folder, [stem + ending])
        archive = self._subfolder(base, ARCHIVE)
        days = (
            [self._subfolder(archive, day, *parents) for day in self._list(archive)]
            if archive
            else []
        )
        for folder in filter(None, days if parents else [archive, *days]):
            names = [
                name
                for name in self._list(folder)
                if name.startswith(stem)
                and name.endswith(ending)
                and stem in (bare := name.removesuffix(ending), split_suffix(bare)[0])
            ]
            found += self._files_named(folder, names)
        return found

    def _list(self, folder: str) -> dict[str, os.DirEntry[str]]:
        if folder not in self._listings:
            try:
                with os.scandir(f"{self.root}/{folder}") as entries:
                    self._listings[folder] = {nfc(entry.name): entry for entry in entries}
            except (FileNotFoundError, NotADirectoryError):
                self._listings[folder] = {}
        return self._listings[folder]

    def _subfolder(self, folder: str, *names: str) -> str | None:
        for name in names:
            entry = self._list(folder).get(name)
            if not entry or not entry.is_dir(follow_symlinks=False):
                return None
            folder = f"{folder}/{entry.name}"
        return folder

    def _files_named(self, folder: str, names: list[str]) -> list[str]:
        entries = filter(None, map(self._list(folder).get, names))
        return [f"{folder}/{entry.name}" for entry in entries if self._is_readable(entry)]

    def _is_readable(self, entry: os.DirEntry[str]) -> bool:
        if not entry.is_symlink():
            return entry.is_file()
        # A link out of the project would copy somebody's private file into the log.
        real = os.path.realpath(entry.path)
        if not real.startswith(self.root + os.sep):
            self.skipped[entry.path[len(self.root) + 1 :]] = (
                "is a link that leaves the project; copy the file in"
            )
            return False
        if not os.path.isfile(real):
            self.skipped[entry.path[len(self.root) + 1 :]] = "is a link to nothing; mend it"
        return os.path.isfile(real)

    def _walk(self, type: str, folder: str, nested: bool) -> Iterator[str]:
        ending = ENDINGS[type]
        for name, entry in self._list(folder).items():
            if is_hidden(type, name):
                continue
            path = f"{folder}/{entry.name}"
            if entry.is_dir(follow_symlinks=False):
                if not _is_slug(name):
                    self.skipped[path] = _BAD_NAME
                elif nested:
                    yield from self._walk(type, path, nested)
            elif not name.endswith(ending):
                if type != "learning" and (why := _why_stray(type, name, entry)):
                    self.skipped[path] = why
            elif not _is_slug(name[: -len(ending)]):
                self.skipped[path] = _BAD_NAME
            elif self._is_readable(entry):
                yield path
