import json
import os
import shutil
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from aioson.errors import AiosonError
from aioson.memory.context import meaning
from aioson.workspace.config import Config
from aioson.workspace.project import find_project
from benchmarks.recall import DATA, measure
from tests.support import CONFIG, STORE, Folder, obeying_permissions

CACHE = ".aioson/runtime/vectors.sqlite"
LESSON = "Monetary amounts are stored as integer cents"
BY_MEANING = "charge a 2.99 dollar fee on each payment"
BY_WORDS = "where are monetary amounts stored?"
IMPORTED = """
import sys
from aioson import Memory
Memory(".").recall(task={!r})
print(*sorted({{"huggingface_hub", "onnxruntime"}} & sys.modules.keys()))
"""


@pytest.fixture(scope="session")
def fetched(tmp_path_factory):
    """In a process of its own: the hub's client reads only once whether it is offline."""
    cache, env = tmp_path_factory.mktemp("cache"), {"HF_HUB_OFFLINE": "0"}
    folder, name = Folder(tmp_path_factory.mktemp("fetching")), Config().semantic_model
    reply = folder.json(
        "init", f"--model={name}", code=None, env=env | {"XDG_CACHE_HOME": str(cache)}
    )
    if reply.get("reason") in ("extra_missing", "model_not_fetched"):
        pytest.skip(reply["message"])
    assert reply["ok"], reply
    return cache


@pytest.fixture
def model(fetched, own_home, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(fetched))
    return next((fetched / "aioson/models").iterdir())


def ids(project, task, **options):
    found = project.json("context:recall", f"--task={task}", **options)
    return [item["id"] for item in found["items"]]


def count(project):
    with closing(sqlite3.connect(project / CACHE)) as db:
        return db.execute("SELECT count(*) FROM vectors").fetchone()[0]


def test_without_the_model_recall_goes_by_words_and_fetches_nothing(project, own_home):
    id = project.learn(LESSON)
    assert (ids(project, BY_MEANING), ids(project, BY_WORDS)) == ([], [id])
    assert project.python(IMPORTED.format(BY_WORDS)) == "\n"
    assert not meaning.status(find_project(project.root))[0]
    assert not (own_home / ".cache/aioson/models").exists() and not (project / CACHE).exists()


def test_meaning_finds_a_lesson_that_shares_no_word(project, model):
    id = project.learn(LESSON)
    assert (ids(project, BY_MEANING), ids(project, "rotate the banner image")) == ([id], [])
    assert meaning.status(find_project(project.root))[0]


def test_the_model_is_loaded_only_when_it_could_help(project, model):
    assert project.python(IMPORTED.format(BY_MEANING)) == "\n"
    project.learn(LESSON)
    assert project.python(IMPORTED.format("thanks, go on")) == "\n"
    assert project.python(IMPORTED.format(BY_MEANING)) == "onnxruntime\n"


def test_the_targets_on_the_set_that_was_tuned_on(model):
    task, idle, error = measure(DATA / "shop", files=True, semantic=True)
    assert task >= 0.68 and idle >= 0.85 and error >= 0.85


def test_portuguese_does_no_worse_than_by_words(model):
    words, both = (
        measure(DATA / "shop", files=False, semantic=it, portuguese=True) for it in (False, True)
    )
    assert all(after >= before for before, after in zip(words, both, strict=True))


def test_an_edit_leaves_no_stale_answer(project, model):
    id = project.learn(LESSON)
    with project.memory() as memory:
        assert memory.recall(task=BY_MEANING).items
        memory.edit_learning(id, title="Rotate images by their EXIF tag")
        assert not memory.recall(task=BY_MEANING).items


def test_vectors_are_private_and_a_redaction_clears_them(project, model):
    project.learn(LESSON)
    project.learn("Mock the clock")
    os.chmod(project / STORE, 0o600)
    with closing(sqlite3.connect(project / STORE)) as db:
        meaning.fill(db, find_project(project.root), lambda items, label, total: items)
    assert count(project) == 2 and b"cents" not in (project / CACHE).read_bytes()
    assert stat.S_IMODE((project / CACHE).stat().st_mode) == 0o600
    project.run("events:redact", "--reason=r", stdin="integer cents")
    assert not list((project / CACHE).parent.glob("vectors*"))


def test_a_damaged_cache_is_made_again(project, model):
    id = project.learn(LESSON)
    project.write(CACHE, "no database" * 100)
    assert (ids(project, BY_WORDS), ids(project, BY_MEANING)) == ([id], [id])
    with closing(sqlite3.connect(project / CACHE)) as db, db:
        db.execute("UPDATE vectors SET vector = randomblob(length(vector))")
    assert ids(project, BY_MEANING) == [id]


def test_a_read_only_cache_leaves_words(project, model):
    id = project.learn(LESSON)
    project.write(CACHE, "").chmod(0o444)
    assert ids(project, BY_WORDS, preexec_fn=obeying_permissions) == [id]


def test_a_folder_serves_as_the_model_and_a_broken_one_leaves_words(project, model):
    id = project.learn(LESSON)
    shutil.copytree(model, project / "encoder")
    assert meaning.fetch(find_project(project.root), "encoder", print) == "encoder"
    project.write(CONFIG, json.dumps({"semantic_model": "encoder"}))
    assert ids(project, BY_MEANING) == [id]
    project.write("encoder/onnx/model_quantized.onnx", "broken")
    assert ids(project, BY_WORDS) == [id]
    with pytest.raises(AiosonError, match="cannot be used"):
        meaning.fetch(find_project(project.root), None, print)
    with pytest.raises(AiosonError, match="is no folder"):
        meaning.fetch(find_project(project.root), "./no/such/folder", print)


def test_threads_and_processes_share_the_cache(project, model):
    id = project.learn(LESSON)
    with project.memory() as memory, ThreadPoolExecutor(6) as pool:
        processes = [pool.submit(ids, project, BY_MEANING) for _ in range(3)]
        threads = list(pool.map(lambda _: memory.recall(task=BY_MEANING).items[0].id, range(9)))
    assert [it.result() for it in processes] == [[id]] * 3 and threads == [id] * 9
    assert count(project) == 1


def test_init_takes_a_folder_saves_it_and_fills_the_cache(project, model):
    project.write(".aioson/config/learning-loop.json", '{"Timeout_ms": 9000, "theirs": 1}')
    project.learn("Refunds need an idempotency key")
    assert project.json("init", f"--model={model}")["updated"] == [CONFIG]
    assert json.loads((project / CONFIG).read_text()) == {
        "Timeout_ms": 9000,
        "theirs": 1,
        "semantic_model": str(model),
    }
    assert count(project) == 1
    assert project.json("init", f"--model={model}")["updated"] == []


def test_init_needs_only_a_model_that_was_named(project, fetched):
    assert "recall goes by words for now" in project.run("init").err
    assert project.refusal("init", "--model=nobody/nothing")[0] == "model_not_fetched"
    assert "nobody" not in (project / CONFIG).read_text()
