"""A redacted text leaves the server, and never comes back."""

import pytest

from benchmarks.postgres import free_port
from tests.team.rows import holding

SECRET = "marmalade-otter"


def deliver(clone, session):
    assert SECRET in clone.api.recall(task="deploy the gateway", session_id=session).text


@pytest.fixture
def leaked(served, pair, database):
    """A's lesson holds the text, and so does a delivery in each clone."""
    pair[0].add("Deploy the gateway last", evidence=f"It needs {SECRET} to start")
    served.settle()
    for clone in pair:
        deliver(clone, clone.root.name)
    served.settle()
    assert holding(database, SECRET) == 3
    return pair


def assert_gone(served, database):
    assert holding(database, SECRET) == 0
    served.join("New")
    assert served.agreed("evidence") == [("It needs [redacted] to start",)]
    assert holding(database, SECRET) == 0
    assert [it.api.team_verify().problems for it in served.clones] == [[]] * 3


@pytest.mark.parametrize("is_online", [True, False])
def test_it_reaches_every_clones_rows(is_online, served, leaked, database, monkeypatch):
    a, _ = leaked
    with monkeypatch.context() as patch:
        if not is_online:
            patch.setenv("AIOSON_TEAM_URL", database._replace(port=free_port()).url())
        a.api.redact(SECRET, "leaked")
    if not is_online:
        a.api.team_sync()
    assert_gone(served, database)
    assert "[redacted]" in a.api.team_session_history("B").entries[0].text


def test_a_delivery_that_was_waiting_goes_redacted(served, leaked, database):
    a, b = leaked
    deliver(b, "late")
    a.api.redact(SECRET, "leaked")
    b.api.team_sync()
    assert "[redacted]" in a.api.team_session_history("late").entries[0].text
    assert b.api.team_sync(yes=True).applied
    assert_gone(served, database)


@pytest.mark.parametrize("has_originals", [True, False])
def test_a_restore_does_not_bring_it_back(
    has_originals, served, leaked, server, database, monkeypatch
):
    a, b = leaked
    backup = server.database(copy_of=database if has_originals else None)
    a.api.redact(SECRET, "leaked")
    served.settle()
    monkeypatch.setenv("AIOSON_TEAM_URL", backup.url())
    b.api.team_sync()
    assert has_originals or holding(backup, SECRET) == 0
    a.api.team_sync()
    assert_gone(served, backup)


def test_a_text_that_only_another_clone_was_given(served, pair, server, database, monkeypatch):
    a, b = pair
    b.rule("gateway", f"---\ndescription: Deploy the gateway with {SECRET}\n---\nDeploy the gateway with {SECRET}.\n")  # fmt: skip
    deliver(b, "B")
    served.settle()
    assert holding(database, SECRET) == 1
    a.api.redact(SECRET, "leaked")
    served.settle()
    assert holding(database, SECRET) == 0 and a.api.team_verify().ok

    monkeypatch.setenv("AIOSON_TEAM_URL", (emptied := server.database()).url())
    b.api.team_sync()
    assert holding(emptied, SECRET) == 0
