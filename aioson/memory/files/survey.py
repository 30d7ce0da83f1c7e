"""Sets the files that the log knows beside the files on the disk. It writes nothing."""

import os
from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

from aioson.projections import files
from aioson.text.targets import ENDINGS, File, Target, nfc, split_path, split_suffix
from aioson.text.vocabulary import TARGET_TYPES
from aioson.workspace.project import Project
from aioson.workspace.tree import Tree


class Survey(NamedTuple):
    recorded: list[File]
    observed: list[File]

    @property
    def differs(self) -> bool:
        return set(self.recorded) != set(self.observed)

    @property
    def active(self) -> File | None:
        return next((file for file in self.observed if not file.archived), None)


class Surveyor:
    def __init__(self, db: Connection, project: Project) -> None:
        self._db = db
        self._name = project.tree
        self.tree = Tree(project.root)

    def _recorded(self, type: str, slug: str | None = None) -> list[File]:
        return files.recorded(self._db, self._name, type, slug)

    def target(self, target: Target) -> Survey:
        recorded = self._recorded(*target)
        known = {file.path: file for file in recorded}
        seen = (
            self._observe(target.type, path, known.get(path))
            for path in self.tree.files_like(target)
        )
        return Survey(recorded, [file for file in seen if file and file.slug == target.slug])

    def everything(self, types: Iterable[str] = TARGET_TYPES, *, thorough: bool = True) -> Survey:
        """Unless thorough, archived copies are taken on trust and learnings' subfolders skipped."""
        whole = Survey([], [])
        for type in types:
            known = {file.path: file for file in self._recorded(type)}
            whole.recorded.extend(known.values())
            paths = self.tree.files(type, nested=thorough or type != "learning")
            if type == "learning" and not thorough:
                paths += filter(self.tree.is_plain_file, known.keys() - paths)
            for path in paths:
                file = known.get(path)
                if thorough or not file or not file.archived or not file.digest:
                    file = self._observe(type, path, file)
                if file and (path in known or self._belongs(file)):
                    whole.observed.append(file)
        return whole

    def _belongs(self, file: File) -> bool:
        """`context/` holds other JSON files too."""
        if file.type != "learning" or file.archived:
            return True
        from aioson.text.jsonl import syntax_error
        from aioson.workspace.snapshots import fields_of

        try:
            text = self.tree.read(file.path).text
        except OSError:
            return False
        if '"title"' in text and (error := syntax_error(text)):
            self.tree.skipped[file.path] = error
        return fields_of(text) is not None

    def _observe(self, type: str, path: str, known: File | None) -> File | None:
        digest = self.tree.digest(path)
        if known:  # a file that cannot be read right now is not thereby gone
            return known if digest in (None, known.digest) else known._replace(digest=digest)
        return File(path, type, self._slug_at(type, path, digest), digest) if digest else None

    def _slug_at(self, type: str, path: str, digest: str) -> str:
        """`auth-1.md` in an archive is the rule `auth-1`, or a second copy of `auth`."""
        day, stem = split_path(type, path)
        if day is None:
            return nfc(stem)
        if known := files.recorded_at(self._db, self._name, path) or files.logged_copy(
            self._db, self._name, path
        ):
            return known[0]
        base, suffix = split_suffix(stem)
        first_copy = path.removesuffix(f"-{suffix}{ENDINGS[type]}") + ENDINGS[type]
        if not suffix or not os.path.lexists(f"{self.tree.root}/{first_copy}"):
            return nfc(stem)
        namesake = files.recorded_at(self._db, self._name, Target(type, nfc(stem)).path)
        return nfc(stem if namesake and namesake[1] == digest else base)

    def newest_copy(self, found: Iterable[File]) -> File | None:
        """The log orders the copies that it archived; date and suffix order the others."""

        def age(file: File) -> tuple[bool, str, int]:
            day, stem = split_path(file.type, file.path)
            suffix = 0 if nfc(stem) == file.slug else split_suffix(stem)[1]
            return (day or "")[:1].isdigit(), day or "", suffix

        copies = [file for file in found if file.archived]
        if len(copies) > 1:
            entries = {file: files.logged_copy(self._db, self._name, file.path) for file in copies}
            logged = {entry[1]: file for file, entry in entries.items() if entry}
            copies = [file for file in copies if not entries[file]]
            copies += [logged[max(logged)]] if logged else []
        return max(copies, key=age, default=None)
