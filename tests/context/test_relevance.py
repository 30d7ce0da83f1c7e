import io
import sqlite3
from contextlib import closing

import pytest

from aioson.projections.rarity import Rarity
from aioson.text.cues import complaints, cues
from benchmarks.projects import Writer
from benchmarks.recall import DATA, measure
from tests.support import STORE, jsonl

TASK = "add a migration and seed the database"
LESSON = "Run migrations before seeding"
OTHERS = ["Prices are in cents", "Mock the clock", "Pin the base image", "Escape the subject line"]
IDLE = ["thanks, go on", "what did you do there?", "draft an agenda for the meeting", "?!", "\0"]


def ids(project, **asked):
    with project.memory() as memory:
        return [item.id for item in memory.recall(**asked).items]


def add_many(project, count):
    writer = Writer(1)
    with project.memory() as memory:
        memory.add_learnings(io.BytesIO(jsonl(writer.lesson() for _ in range(count)).encode()))


@pytest.mark.parametrize("files", [False, True])
def test_words_alone_meet_their_targets_on_the_set_that_they_were_tuned_on(files):
    task, idle, error = measure(DATA / "shop", files=files, semantic=False)
    assert task >= 0.45 and idle >= 0.8 and error >= 0.85


def test_idle_prompts_get_nothing_in_another_project_too():
    assert measure(DATA / "irrigation", files=True, semantic=False).idle >= 0.8


@pytest.mark.parametrize("others", [0, 1, 4])
def test_the_cut_off_works_in_a_tiny_memory(project, others):
    id = project.learn(LESSON)
    for title in OTHERS[:others]:
        project.learn(title)
    assert ids(project, task=TASK) == [id]
    assert [ids(project, task=it) for it in IDLE] == [[]] * len(IDLE)


def test_the_cut_off_works_in_a_large_memory(project):
    id = project.learn(LESSON)
    add_many(project, 3000)
    assert ids(project, task=TASK) == [id]
    assert ids(project, task="thanks, go on") == ids(project, task="the object") == []


def test_a_common_words_share_is_estimated_from_a_sample(project):
    add_many(project, 3000)
    common, unknown = cues("object zeppelin")
    with closing(sqlite3.connect(project / STORE)) as db:
        rarity = Rarity(db, [common, unknown])
        (count,) = db.execute("SELECT count(*) FROM search_index('object')").fetchone()
    assert count > 500 and rarity.by_chance([common]) == pytest.approx(count, rel=0.3)
    assert rarity.weights[unknown] == 1


def test_a_long_rule_needs_the_words_together(project):
    filler = Writer(1).words(300, 300)
    project.rule("apart", f"# Apart\n\n{filler} throttle {filler} login {filler} password\n")
    project.rule("close", f"# Close\n\n{filler}. Throttle login and password reset. {filler}\n")
    assert ids(project, task="throttle the login and password pages") == ["close"]


def test_nothing_archived_is_recalled(project):
    project.rule("seeding", f"# {LESSON}\n")
    assert ids(project, task=TASK) == ["seeding"]
    project.run("memory:archive", "--id=rule:seeding", "--reason=old")
    assert ids(project, task=TASK) == []


def test_a_lesson_is_found_by_its_files_names(project):
    project.write("billing/invoice_numbers.py", "")
    id = project.learn("Leave no gaps", files=["billing/invoice_numbers.py"])
    assert ids(project, task="restart invoice numbers") == [id]


def test_a_learning_with_much_evidence_comes_once(project):
    for number in range(12):
        evidence = f"{number} {Writer(number).words(1200, 1200)}"
        id = project.learn(LESSON, evidence=evidence)
    assert ids(project, task=TASK) == [id]


@pytest.mark.parametrize(
    ("title", "task"),
    [
        ("Rodar as migrações antes de popular o banco", "cria uma migracao no banco"),
        ("数据库迁移之前先备份", "添加数据库迁移"),
    ],
)
def test_other_languages(project, title, task):
    id = project.learn(title)
    assert ids(project, task=task) == [id]


def test_an_error_is_found_in_megabytes_of_output(project):
    id = project.learn("Run tests in the container", evidence="could not translate host name db")
    noise = "".join(f"collecting module_{number} of the suite\n" for number in range(50_000))
    error = f"{noise}OperationalError: could not translate host name\n{noise[:5000]}"
    assert ids(project, error=error) == [id]
    assert ids(project, error=noise) == ids(project, error="Error: exit code 1") == []


def test_output_with_no_complaint_is_read_at_its_ends():
    assert complaints("\n".join("abcdefghijkl")) == list("abcdijkl")
