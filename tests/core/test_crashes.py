"""A real process is killed, or its call fails, at every step of every write."""

import itertools
import json
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import FEATURES, INDEX, STORE, Folder, obeying_permissions

SABOTEUR = Path(__file__).with_name("saboteur.py")
WRITES = {
    "archive a rule": ("memory:archive", "--id=rule:team/a", "--reason=the reason"),
    "archive a brain": ("memory:archive", "--id=brain:b", "--reason=the reason"),
    "archive a learning": ("memory:archive", "--id=learning:seed-last", "--reason=the reason"),
    "restore": ("memory:restore", "--id=brain:old", "--reason=the reason"),
    "promote": ("learning:promote", "--id=seed-last", "--reason=the reason"),
    "close": ("feature:close", "--slug=f", "--verdict=PASS"),
    "add": ("learning:add", "--title=New"),
}


@pytest.fixture
def prepared(repository):
    repository.rule("team/a", "text")
    for slug in ("b", "old"):
        repository.brain(slug, n=slug)
    repository.write(INDEX, json.dumps({"brains": [{"id": "b"}, {"id": "old"}]}))
    repository.learn("Seed last", 3)
    repository.run("memory:archive", "--id=brain:old", "--reason=earlier")
    return repository


def each_step(prepared, tmp_path, mode, arguments):
    for number in itertools.count(1):
        copy = Folder(shutil.copytree(prepared.root, tmp_path / f"{mode}-{number}"))
        command = [sys.executable, SABOTEUR, mode, str(number), *arguments]
        done = subprocess.run(command, cwd=copy.root, capture_output=True, text=True)
        if done.returncode == 9:
            assert number > 1
            return
        yield copy, done


def state(project):
    files = project.files()
    assert (files.pop(FEATURES, None) is None) == (project.events("feature_closed") == [])
    return files, project.sql(
        "SELECT event_type, target_id, reason FROM evolution_log WHERE target_type != 'feature'"
    )


def outcomes(prepared, tmp_path, arguments):
    finished = Folder(shutil.copytree(prepared.root, tmp_path / "finished"))
    finished.run(*arguments)
    return state(prepared), state(finished)


@pytest.mark.parametrize("write", WRITES)
def test_after_a_kill_the_next_writer_finds_all_of_it_or_none(prepared, tmp_path, write):
    nothing, everything = outcomes(prepared, tmp_path, WRITES[write])
    seen = []
    for copy, done in each_step(prepared, tmp_path, "kill", WRITES[write]):
        assert done.returncode == -9
        with copy.memory() as memory:
            memory.notify("info", "next", "writer")
            assert memory.reconcile().changes == []
        seen.append(state(copy))
        assert seen[-1] in (nothing, everything)
        assert copy.warnings() == {}
        copy.assert_sound()
        if seen[-1] == nothing:
            copy.run(*WRITES[write])
            assert state(copy) == everything
    assert nothing in seen and everything in seen


@pytest.mark.parametrize("write", WRITES)
def test_a_failing_step_is_undone_and_explained(prepared, tmp_path, write):
    nothing, everything = outcomes(prepared, tmp_path, WRITES[write])
    for copy, done in each_step(prepared, tmp_path, "fail", WRITES[write]):
        if done.returncode:
            assert done.returncode == 1 and (
                "No space" in done.stderr or "disk is full" in done.stderr
            )
            assert (copy.files(), state(copy)) == (prepared.files(), nothing)
        elif "distillation failed" in done.stderr:
            assert state(copy) in (nothing, everything) and "| f | done |" in copy.read(FEATURES)
        else:
            assert state(copy) == everything
        copy.assert_sound()


def test_a_worktree_does_not_settle_another_trees_move(prepared, tmp_path):
    prepared.commit()
    prepared.git("worktree", "add", "-q", str(tmp_path / "side"))
    subprocess.run(
        [sys.executable, SABOTEUR, "kill", "2", *WRITES["archive a rule"]],
        cwd=prepared.root,
        capture_output=True,
    )
    Folder(tmp_path / "side").run("memory:reconcile")
    assert prepared.events("change_abandoned") == []
    assert [it["change"] for it in prepared.json("memory:reconcile")["changes"]] == ["interrupted"]


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize("room", [0, 33_000])
def test_a_disk_that_takes_no_more_loses_nothing(prepared, write, room):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    before = state(prepared)
    done = prepared.run(*WRITES[write], code=None, failing=True, preexec_fn=limit)
    if done.returncode:
        assert "disk" in done.err and state(prepared) == before
    assert done.returncode or room
    prepared.run("memory:reconcile")
    prepared.assert_sound()


def test_a_read_only_project_answers_and_refuses_to_write(prepared):
    subprocess.run(["chmod", "-R", "a-w", prepared.root], check=True)
    options = {"preexec_fn": obeying_permissions}
    done = prepared.run("memory:search", "seed", **options)
    assert done.out.startswith("1 results") and "not logged" in done.err
    for verb in ("events:export", "events:verify", "doctor", "memory:list", "events:replay"):
        prepared.run(verb, **options)
    for arguments in WRITES.values():
        assert "read-only" in prepared.refusal(*arguments, **options)[1]
    subprocess.run(["chmod", "-R", "u+w", prepared.root], check=True)
    prepared.run(*WRITES["add"], **options)


def test_a_read_only_rules_folder_stops_an_archive_cleanly(prepared):
    before = state(prepared)
    (prepared / ".aioson/rules").chmod(0o555)
    assert (
        "Permission denied"
        in prepared.refusal(*WRITES["archive a rule"], preexec_fn=obeying_permissions)[1]
    )
    assert state(prepared) == before
    prepared.assert_sound()


@pytest.mark.parametrize("damage", [lambda it: b"junk" * 999, lambda it: it[: len(it) // 2]])
def test_a_damaged_store_is_named_left_alone_and_can_be_replaced(prepared, damage):
    store = prepared.write(STORE, broken := damage((prepared / STORE).read_bytes()))
    for arguments in (*WRITES.values(), ("memory:search", "x"), ("events:rebuild",)):
        assert prepared.refusal(*arguments)[0] == "store_damaged"
    assert "damaged" in prepared.refusal("events:verify")[1] and store.read_bytes() == broken
    (aside,) = prepared.json("events:import", "--replace", "--from=.git/aioson/events.jsonl")[
        "set_aside"
    ]
    assert Path(aside).read_bytes() == broken
    prepared.assert_sound()


def test_a_store_from_a_newer_version_is_refused(prepared):
    prepared.sql("PRAGMA user_version = 2")
    assert prepared.refusal("memory:search", "x")[0] == "store_too_new"


@pytest.mark.parametrize("room", [0, 33_000])
def test_a_search_answers_when_a_rule_has_changed_and_the_disk_is_full(prepared, room):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    prepared.rule("auth", "changed " * 20_000)
    done = prepared.run("memory:search", "seed", "--surface=all", preexec_fn=limit)
    assert done.out.startswith("1 results") and "not logged" in done.err


def test_an_old_sqlite_is_refused_by_its_version(project):
    script = "import sqlite3; sqlite3.sqlite_version_info = (3, 34, 1)\n"
    script += "from aioson.cli import run; run(['events:verify', '--json'])"
    assert "needs SQLite 3.35" in json.loads(project.python(script))["message"]


DEFENSIVE = """
import ctypes, sqlite3, _sqlite3
library = ctypes.CDLL(_sqlite3.__file__)
@ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.c_void_p] * 3)
def defend(db, *_):
    return library.sqlite3_db_config(ctypes.c_void_p(db), 1010, 1, None)
library.sqlite3_auto_extension(defend)
db = sqlite3.connect(":memory:")
db.execute("PRAGMA writable_schema=ON")
try:
    db.execute("DELETE FROM sqlite_master")
except sqlite3.OperationalError:
    from aioson.cli import run
    run(["events:rebuild"])
"""


@pytest.mark.parametrize(
    "damage", ["DELETE FROM search_index_config", "UPDATE search_index_data SET block = x'ffffff'"]
)
def test_a_broken_index_is_mended_in_sqlites_defensive_mode(prepared, damage):
    prepared.sql(damage)
    assert prepared.python(DEFENSIVE).startswith("rebuilt")
    prepared.assert_sound()
