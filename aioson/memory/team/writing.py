"""Turns our events into team files, and replaces the files that a redaction has outdated."""

import io
import os
from sqlite3 import Connection

from aioson.events import catalog, lines
from aioson.events.catalog import Use
from aioson.events.event import PROJECT, Data
from aioson.memory.core import actors
from aioson.memory.core.core import Core
from aioson.memory.core.unit import Unit
from aioson.projections import executions, team, team_cache, usage
from aioson.text import jsonl
from aioson.text.digests import sha256
from aioson.text.escaping import json_bytes
from aioson.workspace import team_files


def write_due(core: Core, wait: float) -> None:
    has_files = team_files.settings(core.project).files
    with core.write(wait=wait, durable=False, prepare=False) as unit:
        report_usage(unit)
        db, root, due = unit.db, core.project.team_folder, team.due(unit.db)
        if team.listed_by(db, [sequence for sequence, _ in due]):
            replace_outdated(unit)
        # A crash may have come between a file and the record of it.
        lacking = (id for _, id in due if has_files and not _is_below(db, id, root))
        encoded = (json_bytes(it) for id in lacking if not obstacle(it := line_to_send(db, id)))
        written = [_write(db, root, run) for run in team_files.in_files(encoded)]
        if due:
            unit.append(catalog.PUBLISHED, PROJECT, upto=unit.head.sequence, files=written)


def _is_below(db: Connection, id: str, root: str) -> bool:
    return any(it[0].startswith(root) for it in team_cache.files_with(db, id))


def report_usage(unit: Unit) -> None:
    if loaded := executions.loaded_since(unit.db, usage.last_report(unit.db)[0]):
        loads = [Use(target=target, count=count, last_at=last) for target, count, last in loaded]
        unit.append(catalog.USED, PROJECT, **actors.acting(unit.project), loads=loads)


def line_to_send(db: Connection, id: str) -> Data:
    """The version that is in force, so that an original is never sent after its redaction."""
    version = max(team.versions(db, id), key=lambda it: (it.in_force, it.redacted_here, it.spans))
    return lines.line_at(db, version.sequence)


def obstacle(line: Data) -> str | None:
    """Why a teammate would skip it, and with it the other lines of its file."""
    if len(json_bytes(line)) > team_files.MAX_LINE_BYTES:
        return f"it is over the limit of {team_files.MAX_LINE_BYTES >> 20} MB"
    return lines.flaw(line)


def _write(db: Connection, root: str, run: list[bytes], *, is_replacement: bool = False) -> str:
    content = team_files.content_of(run, is_replacement=is_replacement)
    folder, name = team_files.write(root, content)
    keys = [lines.key_of(line) for _, line in jsonl.objects(io.BytesIO(content))]
    team_cache.add(db, folder, name, sha256(content), keys)
    team_cache.watch(db, folder)
    return f"{folder.removeprefix(root)}{name}".replace(os.sep, "/")


def outdated_files(db: Connection) -> list[tuple[str, str]]:
    """Those with a line of which a more redacted version is in force."""
    found = set()
    for id in team.redacted_ids(db):
        versions = team.versions(db, id)
        for best in (it for it in versions if it.in_force and it.digest):
            spans = {it.digest: it.spans for it in versions}
            for folder, name, hash, digest in team_cache.files_with(db, id):
                if hash == best.hash and spans.get(digest, 0) < best.spans:
                    found.add((folder, name))
    return sorted(found)


def replace_outdated(unit: Unit) -> None:
    """In this tree alone: git carries the change to the others."""
    from aioson.memory.team.reading import read

    db, root = unit.db, unit.project.team_folder
    for folder, name in outdated_files(db):
        if folder.startswith(root) and (held := read(folder, name).lines):
            run = [json_bytes(_newest(db, line)) for line in held.values()]
            _write(db, root, run, is_replacement=True)
            os.unlink(folder + name)
            team_cache.remove(db, folder, name)


def _newest(db: Connection, line: Data) -> Data:
    best = (it for it in team.versions(db, line["id"]) if it.in_force and it.hash == line["hash"])
    return next((lines.line_at(db, it.sequence) for it in best if it.digest), line)
