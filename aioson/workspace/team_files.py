"""The team's files: small, never changed, and each with a name that is used once."""

import os
import stat
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from uuid import UUID, uuid4

from aioson.errors import FileError, InvalidInput
from aioson.text import times
from aioson.text.jsonl import lower_keys, parse_document
from aioson.workspace import changes, config
from aioson.workspace.project import TEAM_SETTINGS, Project
from aioson.workspace.tree import read as read_file

MAX_BYTES = 8 << 20
MAX_LINE_BYTES = MAX_BYTES // 2
_FULL = 1 << 20

ATTRIBUTES = ".aioson/.gitattributes"
_UNION = "context/features.md merge=union"


class Settings(NamedTuple):
    id: str
    files: bool


def settings(project: Project) -> Settings:
    try:
        given = lower_keys(parse_document(read_file(project.join(TEAM_SETTINGS)).text))
        if not isinstance(files := given.get("files", True), bool):
            raise ValueError("`files` must be true or false")
        return Settings(str(UUID(str(given.get("id")))), files)
    except (OSError, ValueError, AttributeError, TypeError) as error:
        message = f"{TEAM_SETTINGS} must be an object with the project's `id`: {error}"
        raise InvalidInput("invalid_config", message) from None


def set_up(project: Project, *, files: bool | None) -> dict[str, bytes]:
    """What turns sharing on, as far as it is missing."""
    made = {}
    present = settings(project) if project.is_shared else None
    if not present or files not in (None, present.files):
        chosen = Settings(present.id if present else str(uuid4()), files is not False)
        made[TEAM_SETTINGS] = config.render(chosen._asdict())
    held = b""
    if os.path.exists(project.join(ATTRIBUTES)):
        held = read_file(project.join(ATTRIBUTES)).data or b""
    if _UNION.encode() not in held:
        made[ATTRIBUTES] = (held.rstrip() + f"\n{_UNION}\n".encode()).lstrip()
    return made


def is_ignored(project: Project) -> bool:
    """Whether git would leave our files out of a commit."""
    if not project.checkout:
        return False
    from dulwich.ignore import IgnoreFilterManager
    from dulwich.repo import Repo

    below = os.path.relpath(project.root, project.checkout.top).replace(os.sep, "/")
    sample = f"{below}/.aioson/team/2027/ab/a.jsonl".removeprefix("./")
    try:
        with Repo(project.checkout.top) as repo:
            return bool(IgnoreFilterManager.from_repo(repo).is_ignored(sample))
    except Exception:  # a repository that dulwich cannot read
        return False


def read(path: str) -> bytes:
    """Raises ValueError or OSError, with the reason."""
    status = os.lstat(path)
    if not stat.S_ISREG(status.st_mode):
        raise ValueError("it is a link, or no plain file")
    if status.st_size > MAX_BYTES:
        raise ValueError(f"it is over the limit of {MAX_BYTES >> 20} MB")
    with open(path, "rb") as file:
        return file.read(status.st_size)


def in_files(lines: Iterable[bytes]) -> Iterator[list[bytes]]:
    run, size = [], 0
    for line in lines:
        run.append(line)
        if (size := size + len(line)) > _FULL:
            yield run
            run, size = [], 0
    if run:
        yield run


def content_of(lines: list[bytes], *, is_replacement: bool = False) -> bytes:
    """Git would take a replacement for a rename, and two renames of one file conflict."""
    indent = b" " * (1 + uuid4().int % 63) if is_replacement else b""
    return b"".join(indent + line + b"\n" for line in lines)


def write(root: str, content: bytes) -> tuple[str, str]:
    """Gives the folder and the name. A year's files spread over 256 folders."""
    now, unique = times.now(), uuid4().hex
    folder = os.path.join(root, now[:4], unique[:2], "")
    name = f"{''.join(filter(str.isdigit, now))[:14]}-{unique[2:22]}.jsonl"
    if os.path.realpath(folder) + os.sep != folder:
        raise FileError("file_error", f"{folder} leads through a link")
    changes.write(folder + name, [content])
    return folder, name
