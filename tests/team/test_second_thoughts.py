"""Redactions, reverts and acts that were taken back."""

import pytest

from tests.support import FEATURES
from tests.team.clones import GitTeam


@pytest.fixture
def team(tmp_path):
    with GitTeam(tmp_path) as made:
        made.join("A"), made.join("B")
        yield made


def test_a_redaction_reaches_a_sighting_that_its_author_had_not_seen(team):
    a, b = team.clones
    a.add("Log in first", evidence="opensesame")
    team.settle()
    b.add("Log in first", evidence="tried opensesame")
    b.rule("login", "Use opensesame.\n")
    a.api.redact("opensesame", "a password")
    a.push()
    b.pull()
    assert "still holds the text: .aioson/rules/login.md" in b.run("team:sync", "--yes").err
    assert team.agreed("evidence") == [("[redacted]\n\ntried [redacted]",)]
    assert b"opensesame" not in b"".join(a.team_files().values())


def test_applying_a_redaction_need_not_publish_what_was_reverted(team):
    a, b = team.clones
    b.add("Log in first", evidence="opensesame")
    team.settle()
    a.add("A bad lesson")
    a.push()
    b.pull()
    b.git("revert", "--no-edit", "HEAD")
    b.api.redact("opensesame", "a password")
    team.settle()
    done = a.json("team:sync", "--yes", "--only=redactions")
    assert (len(done["unshared"]), done["written"], done["applied"]) == (1, 0, 1)


def test_two_archives_of_one_learning_do_not_conflict(team):
    a, b = team.clones
    id = a.add("Round once")
    team.settle()
    b.add("Round once", evidence="Off by a cent.")
    for clone in (a, b):
        assert (
            clone.run("memory:archive", f"--id={id}", "--reason=old").out
            == f"archived learning:{id}\n"
        )
    assert team.settle() == []
    a.api.restore(id)
    assert team.agreed("status") == [("active",)]


def test_an_archive_that_died_with_its_worktree_is_not_offered(team):
    a, b = team.clones
    a.api.reconcile()
    side = a.worktree()
    side.run("memory:archive", "--id=rule:auth", "--reason=old")
    a.git("worktree", "remove", "--force", str(side.root))
    a.api.reconcile()
    assert a.api.team_sync(yes=True).unshared == []
    assert a.state() == b.state()


def test_doctor_is_content_after_an_ordinary_pull(team):
    a, b = team.clones
    a.learn("Round once", 3)
    a.api.close_feature("cart", "PASS")
    b.api.close_feature("search", "PASS")
    b.api.close_feature("cart", "FAIL")
    b.rule("new")
    team.settle()
    assert a.warnings() == {}
    a.api.close_feature("other", "ABANDONED")
    assert [it.split()[3] for it in a.read(FEATURES).splitlines() if "| cart " in it] == [
        "qa_failed"
    ]
