import subprocess

import pytest

from tests.support import AIOSON, AS_AGENT, Terminal

WORDINGS = {
    "Run database migrations before seeding the catalog": "The seed script found no products table",
    "Migrate the database before the catalog seed": "seed script failed: no products table",
    "Seeding the catalog needs the database migrations first": "No products table, so the seed died",
}
KINDS = ["disputed", "new_rule", "group", "waiting", "stale_rule"]


@pytest.fixture
def backlog(project):
    """One item of each kind."""
    project.rule("old", "Deploy on Fridays.\n")
    with project.memory() as memory:
        for number, (title, evidence) in enumerate(WORDINGS.items()):
            memory.add_learning(title, evidence=evidence, session_id=f"w{number}", agent="dev")
        memory.dispute(memory.add_learning("Skip $(the) 'tests'").id, "They \x1b[2Jcatch bugs")
    project.learn("Orders close at noon", 3, type="domain")
    project.close(*"abcd")
    project.learn("Pin every dependency", 3)
    assert project.close("e").distillation.waiting == 5
    return project


def items(project):
    return project.json("review")["items"]


def kinds(project):
    return [it["kind"] for it in items(project)]


def test_the_queue_is_printed_and_counted(backlog):
    assert kinds(backlog) == KINDS
    printed = backlog.run("review", env=AS_AGENT).out
    assert all(it in printed for it in (*WORDINGS, *WORDINGS.values(), "by dev for Curator"))
    assert "\x1b" not in printed
    assert "5 to go through" in backlog.run("doctor").out
    assert "5 to go through" in backlog.run("feature:close", "--slug=f", "--verdict=PASS").out
    assert len(backlog.events("grouped")) == 1
    backlog.run("report")
    assert "<b>5</b>for review" in backlog.read("report.html")


@pytest.mark.parametrize("answer", ["keep", "archive", "promote", "merge", "not the same", "edit"])
def test_each_printed_command_answers_its_item(backlog, answer, monkeypatch):
    monkeypatch.setenv("EDITOR", "true")
    for item in items(backlog):
        if command := item["commands"].get(answer):
            if answer == "edit" and item["text"] is None:
                continue  # its title is there to be changed
            subprocess.run(command, shell=True, check=True, cwd=backlog.root)
            backlog.json("learning:distill")
            assert item["ids"] not in [it["ids"] for it in items(backlog)], command
    backlog.assert_sound()


def test_deciding_is_for_people(backlog):
    for flags in (["--keep=rule:old"], ["--not-same=orders-close-at-noon,pin-every-dependency"]):
        assert backlog.refusal("review", *flags, env=AS_AGENT)[0] == "hook_blocked"
    assert "5 items to review" in Terminal(backlog, AIOSON, "review", **AS_AGENT).read()


def test_an_answer_holds_until_something_new_happens(backlog):
    backlog.run("review", "--keep=orders-close-at-noon")
    backlog.run("review", "--keep=rule:old")
    backlog.close(*"fghi")
    assert kinds(backlog) == KINDS[:3]
    backlog.learn("Orders close at noon", 4)
    backlog.close("j")
    assert {"waiting", "stale_rule"} <= set(kinds(backlog))


def answer(terminal, *keys):
    for key in keys:
        terminal.read("\x1b[?2004h")  # each prompt starts so
        terminal.type(key)


def test_one_key_answers_each_item(backlog):
    terminal = Terminal(backlog, AIOSON, "review")
    answer(terminal, "a", "k", "p", "K", "s")
    assert "4 answered, 1 skipped" in terminal.read()
    assert (terminal.process.wait(), kinds(backlog)) == (0, ["stale_rule"])
    (merged,) = backlog.sql("SELECT frequency, status FROM project_learnings WHERE id = 1")
    assert merged == (3, "promoted")
    backlog.assert_sound()


def test_ctrl_c_keeps_the_answers_so_far(backlog):
    terminal = Terminal(backlog, AIOSON, "review")
    answer(terminal, "k", "k", "\x03")
    assert "Traceback" not in terminal.read()
    assert (terminal.process.wait(), kinds(backlog)) == (130, KINDS[2:])


def test_a_person_chooses_within_a_group_and_edits_in_their_editor(backlog):
    terminal = Terminal(backlog, AIOSON, "review", EDITOR="sed -i s/Skip/Run/", VISUAL="")
    answer(terminal, "e")
    terminal.read("as a note")
    terminal.type("k")
    answer(terminal, "s", "c")
    terminal.read("the same:")
    terminal.type("1 3\r")
    answer(terminal, "q")
    terminal.read()
    assert kinds(backlog) == ["new_rule", "waiting", "stale_rule"]
    assert len(backlog.events("learning_merged")) == 1
    assert backlog.events("learning_edited")[0].data["title"] == "Run $(the) 'tests'"
