"""Who committed a change that we found on the disk."""

import os
import time
from collections import deque
from typing import TYPE_CHECKING, Any

from aioson.workspace.project import Project

if TYPE_CHECKING:
    from dulwich.repo import Repo

MAX_COMMITS = 5000


def last_commits(project: Project, paths: list[str]) -> dict[str, dict[str, str]]:
    """The commit and author of each path whose state on the disk is the committed one."""
    if not project.checkout or not paths:
        return {}
    from dulwich.repo import Repo

    try:
        with Repo(project.checkout.top) as repo:
            return _History(repo, project, project.checkout.top).blame(paths)
    except Exception:  # no commit yet, or a repository that dulwich cannot read: git knows nothing
        return {}


class _History:
    def __init__(self, repo: "Repo", project: Project, top: str) -> None:
        self.repo = repo
        self.project = project
        self.folder = os.fsencode(os.path.relpath(project.join(".aioson"), top)).split(
            os.sep.encode()
        )
        self.objects: dict[bytes, Any] = {}

    def _get(self, sha: bytes) -> Any:
        if sha not in self.objects:
            if len(self.objects) > 200:
                self.objects.clear()
            self.objects[sha] = self.repo[sha]
        return self.objects[sha]

    def _lookup(self, sha: bytes | None, names: list[bytes]) -> bytes | None:
        for name in names:
            tree = self._get(sha) if sha else None
            sha = (
                tree[name][1]
                if tree is not None and tree.type_name == b"tree" and name in tree
                else None
            )
        return sha

    def _is_on_disk(self, path: str, blob: bytes | None) -> bool:
        full = self.project.join(path)
        if blob is None or not os.path.isfile(full):
            return blob is None and not os.path.lexists(full)
        with open(full, "rb") as file:  # a checkout may have changed the line endings
            committed = self.repo[blob].as_raw_string()
            return file.read().replace(b"\r\n", b"\n") == committed.replace(b"\r\n", b"\n")

    def blame(self, paths: list[str]) -> dict[str, dict[str, str]]:
        """Follow each path to the parent that has the same blob, as `git log` does."""
        head = self._get(self.repo.head())
        names = {path: os.fsencode(path).split(b"/")[1:] for path in paths}
        folder = self._lookup(head.tree, self.folder)
        blobs = {path: self._lookup(folder, names[path]) for path in paths}
        queue = deque([(head, folder, [p for p in paths if self._is_on_disk(p, blobs[p])])])
        shallow, found = self.repo.get_shallow(), {}
        for _ in range(MAX_COMMITS):
            if not queue:
                break
            commit, folder, pending = queue.popleft()
            if commit.id in shallow:
                continue
            for parent in map(self._get, commit.parents):
                older = self._lookup(parent.tree, self.folder)
                same = pending
                if older != folder:
                    same = [p for p in pending if self._lookup(older, names[p]) == blobs[p]]
                if same:
                    queue.append((parent, older, same))
                    pending = [] if same is pending else list(set(pending).difference(same))
            credit = {
                "commit": commit.id.decode(),
                "author": commit.author.decode(errors="replace"),
                "committed": time.strftime(
                    "%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(commit.commit_time)
                ),
            }
            found.update({path: credit for path in pending if blobs[path] or commit.parents})
        return found
