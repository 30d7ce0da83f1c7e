"""A write that was acknowledged stays, and spoils nothing."""

import io
import random
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from aioson.errors import AiosonError
from tests.support import COPY, STORE, Folder, obeying_permissions

LOAD = ("context:load", "--target=rule:auth", "--agent=dev")
FORK = """
import os
from aioson import AiosonError, Memory
parent = Memory(".")
parent.add_learning("Before")
{busy}
gone, is_gone = os.pipe()
opened, is_open = os.pipe()
if not os.fork():
    try:
        child = {child}
        try:
            child.list_learnings()
        finally:
            os.write(is_open, b"x")
        os.read(gone, 1)
        for number in range(5):
            child.add_learning(f"Child {{number}}")
        print("kept", flush=True)
    except AiosonError as error:
        print(error.reason, flush=True)
    os._exit(0)
os.read(opened, 1)
parent.close()
os.write(is_gone, b"x")
os.wait()
"""


@pytest.mark.parametrize("child", ['Memory(".")', "parent"])
def test_a_forked_child_keeps_its_writes(project, child):
    assert project.python(FORK.format(child=child, busy="")) == "kept\n"
    assert project.json("learning:list")["total"] == 6
    project.assert_sound()


def test_a_child_that_was_forked_during_a_call_is_refused(project):
    script = FORK.format(child='Memory(".")', busy="stream = parent.events(); next(stream)")
    assert project.python(script) == "store_inherited\n"


def test_threads_that_share_a_memory_take_turns(repository):
    def work(thread):
        for number in range(15):
            memory.add_learning(f"Lesson {number}", session_id=f"t{thread}")
            memory.load("rule:auth", "dev")
            assert next(memory.events()).sequence == 1

    with repository.memory() as memory, ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))
    assert repository.sql("SELECT DISTINCT frequency FROM project_learnings") == [(8,)]
    assert repository.read(COPY) == repository.run("events:export").out
    repository.assert_sound()


def test_no_argument_can_append_what_an_import_would_refuse(project, empty):
    odd = (42, 1.5, True, b"x", "\ud800", "a\nb", 2**70, ["x"], {"é": 1}, object(), "fine")
    calls = {
        "search": {"query": "x", "session_id": "s", "limit": 5},
        "load": {"target": "rule:a", "agent": "a", "feature": "f", "session_id": "s"},
        "add_learning": dict.fromkeys(("title", "evidence", "id", "feature", "session_id", "agent"), "x"),
        "notify": {"level": "info", "topic": "t", "message": "m", "agent": "a"},
        "close_feature": {"slug": "f", "verdict": "PASS", "notes": "n", "residual": "r"},
    }  # fmt: skip
    with project.memory() as memory:
        with pytest.raises(AiosonError, match="session must be text"):
            memory.search("x", session_id=42)
        pick = random.Random(1)
        for _ in range(400):
            method, arguments = pick.choice(list(calls.items()))
            with suppress(AiosonError, TypeError, AttributeError):
                getattr(memory, method)(
                    **arguments | {pick.choice(list(arguments)): pick.choice(odd)}
                )
        export = b"".join(memory.export())
    assert empty.memory().import_events(io.BytesIO(export)).added > 20
    project.assert_sound()


def test_loads_and_searches_survive_git_clean(repository):
    with repository.memory() as memory:
        for _ in range(20):
            memory.load("rule:auth", "dev")
        memory.search("audience")
    before = repository.events()
    repository.git("clean", "-xdfq")
    assert repository.events() == before and len(repository.events("rule_loaded")) == 20


def test_a_store_that_lost_its_end_takes_it_back_before_it_reissues_a_sequence(
    repository, tmp_path
):
    repository.run(*LOAD)
    shutil.copy(repository / STORE, tmp_path / "earlier")
    repository.run(*LOAD)
    before = repository.events()
    shutil.copy(tmp_path / "earlier", repository / STORE)
    assert "lost its end" in repository.run(*LOAD).err
    assert repository.events()[:-1] == before
    repository.assert_sound()


@pytest.fixture
def monorepo(empty):
    empty.git("init", "-q")
    for name in ("a", "other"):
        empty.write(f"{name}/main.py", "")
        empty.run("learning:add", name, f"--title=Lesson of {name}")
    empty.commit()
    return empty


def lessons(repository, path):
    return [it["id"] for it in repository.json("learning:list", path)["learnings"]]


@pytest.mark.parametrize("order", [("b", "a"), ("a", "b")])
@pytest.mark.parametrize("is_used_between", [True, False])
def test_the_safety_copy_follows_a_project_that_moves(monorepo, order, is_used_between):
    monorepo.git("mv", "a", "b")
    monorepo.write("a/new.py", "")
    monorepo.commit()
    if is_used_between:
        monorepo.run("memory:search", "x", "b")
    monorepo.git("clean", "-xdfq")
    assert {it: lessons(monorepo, it) for it in order} == {"a": [], "b": ["lesson-of-a"]}
    assert lessons(monorepo, "other") == ["lesson-of-other"]


def test_a_project_that_git_wrote_again_keeps_its_copy_and_a_stranger_gets_none(monorepo):
    shutil.rmtree(monorepo / "a")
    monorepo.write("stranger/main.py", "")
    assert lessons(monorepo, "stranger") == []
    monorepo.git("checkout", "--", "a")
    assert lessons(monorepo, "a") == ["lesson-of-a"]


def test_with_no_project_the_verbs_start_one_at_the_repositorys_root(empty):
    empty.git("init", "-q")
    told = []
    for folder in ("web/src", "api"):
        (empty / folder).mkdir(parents=True)
        told.append(empty.run("learning:add", f"--title={folder}", cwd=folder).err)
    assert told == [f"aioson: started a project in {empty.root}\n", ""]
    assert list(empty.root.rglob("events.sqlite")) == [empty / STORE]


def test_a_worktree_whose_main_checkout_is_out_of_reach_starts_no_store(repository):
    side = repository.worktree()
    moved = Folder(repository.root.rename(repository.root.with_name("moved")))
    assert "git worktree repair" in side.refusal("learning:add", "--title=x")[1]
    assert side.found("audience", surface="rules") == ["auth"] and not (side / STORE).exists()
    moved.git("worktree", "repair")
    side.run("learning:add", "--title=x")


@pytest.mark.parametrize("has_store", [True, False])
def test_a_read_only_main_checkout_is_named_with_a_way_out(repository, has_store):
    side = repository.worktree()
    if has_store:
        repository.run(*LOAD)
    subprocess.run(["chmod", "-R", "a-w", repository.root], check=True)
    _, message = side.refusal("learning:add", "--title=x", preexec_fn=obeying_permissions)
    assert "main checkout" in message and "MCP server" in message
    side.run("memory:search", "audience", preexec_fn=obeying_permissions)
