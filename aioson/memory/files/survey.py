"""Sets the files that the log knows beside the files on the disk. It writes nothing."""

import os
from collections.abc import Iterable
from contextlib import suppress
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
        self._checkout = project.checkout
        self.tree = Tree(project.root)

    def _recorded(self, type: str, slug: str | None = None) -> list[File]:
        return files.recorded(self._db, self._name, type, slug)

    def target(self, target: Target) -> Survey:
        recorded = self._recorded(*target)
        known = {file.path: file for file in recorded}
        paths = [*self.tree.files_like(target), *filter(self.tree.is_plain_file, known)]
        seen = (self._observe(target.type, path, known.get(path)) for path in dict.fromkeys(paths))
        observed = [file for file in seen if file and file.slug == target.slug]
        return self._with_left_out(Survey(recorded, observed))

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
        return self._with_left_out(whole)

    def _with_left_out(self, survey: Survey) -> Survey:
        """What a sparse checkout keeps off the disk is not gone."""
        present = {file.path for file in survey.observed}
        if self._checkout and (missing := [it for it in survey.recorded if it.path not in present]):
            left_out = self._checkout.left_out()
            root = self.tree.root.replace(os.sep, "/")
            survey.observed.extend(it for it in missing if f"{root}/{it.path}".startswith(left_out))
        return survey

    def _belongs(self, file: File) -> bool:
        """`context/` holds other JSON files too."""
        if file.type != "learning" or file.archived:
            return True
        from aioson.text import problems
        from aioson.workspace.snapshots import fields_of

        try:
            data = self.tree.read(file.path).data or b""
        except OSError:
            return False
        if b'"title"' not in data.replace(b"\0", b"").lower():
            return False
        if why := problems.in_file(data, is_json=True):
            self.tree.skipped[file.path] = why
        return not why and fields_of(data.decode("utf-8-sig")) is not None

    def _observe(self, type: str, path: str, known: File | None) -> File | None:
        digest = self.tree.digest(path)
        if not digest or (known and digest == known.digest):
            return known  # a file that cannot be read right now is not thereby gone
        slug = known.slug if known else self._slug_at(type, path, digest)
        recorded = self._recorded(type, slug) if self._checkout else []
        versions = {it.digest for it in recorded if it.digest}
        if versions and digest not in versions:  # git changes line endings, and that is no edit
            with suppress(OSError):
                same = versions.intersection(self.tree.read(path).other_endings)
                digest = (
                    known.digest if known and known.digest in same else min(same, default=digest)
                )
        return File(path, type, slug, digest)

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
