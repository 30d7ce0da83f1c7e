"""The real agents against a scripted model. `make test-agents` installs and runs them."""

import json
import os
from uuid import uuid4

import pytest

from tests.agents.real.clis import CLIS, call
from tests.support import Folder
from tests.team.rows import until

PROMPT = "Fix the rounding of invoice totals"
ERROR = "OperationalError: database is locked"


@pytest.fixture
def cli(request, repository, own_home):
    if request.param not in os.environ.get("AIOSON_AGENTS", "").split():
        pytest.skip("`make test-agents` runs the real agents")
    repository.rule("always", "---\nload_tier: always\n---\nNever push to <main> & friends.\n")
    repository.rule("pay", "---\npaths: [src/pay/**]\n---\n# Pay\n\nFirst line.\n\nKeep cents.\n")
    repository.rule("docs", "---\npaths: ['*.txt']\n---\n# Docs\n\nFirst line.\n\nBe brief.\n")
    for path in ("src/pay/a.py", "src/pay/b.py"):
        repository.write(path, "x = 1\n")
    repository.learn("Rounding of invoice totals happens once", evidence="Lines drifted a cent.")
    repository.learn("Stop the dev server before migrating", evidence=f"It gave {ERROR}")
    return CLIS[request.param](repository, Folder(own_home))


def agents(*names):
    return pytest.mark.parametrize("cli", names, indirect=True)


def times_in(request, text):
    return json.dumps(request).count(json.dumps(text)[1:-1])


def conversation(project):
    """The entries of the one session that the agent made."""
    sessions = [it["session"] for it in project.json("context:history")["sessions"]]
    (session,) = set(sessions) - {"s0"}
    return project.json("context:history", f"--session={session}")["entries"]


def of(entries, what):
    return [it for it in entries if it["what"] == what]


@agents(*CLIS)
def test_the_model_is_told_each_thing_once_and_the_log_has_that_text(cli):
    cli.project.run("init", *(f"--{name}" for name in CLIS))
    cli.project.write("migrate.sh", f"echo '{ERROR}' >&2; exit 3")
    steps = [
        cli.read("src/pay/a.py"),
        cli.read("src/pay/b.py"),
        cli.write("notes.txt"),
        cli.shell("sh migrate.sh"),
        cli.shell("cat .aioson/rules/auth.md"),
    ]
    requests = cli.run(PROMPT, steps)
    entries = conversation(cli.project)
    told = of(entries, "delivered")
    assert [it["trigger"] for it in told] == ["briefing", "task", "file", "file", "error"]
    marks = ["Never push to", "Lines drifted a cent.", "Keep cents.", "Be brief.", "It gave"]
    for entry, mark, first in zip(told, marks, (0, 0, 1, 3, 4), strict=True):
        assert mark in entry["text"] and entry["agent"] == cli.name
        counts = [times_in(it, cli.as_sent(entry["text"])) for it in requests]
        assert counts == [0] * first + [1] * (len(steps) + 1 - first), entry["text"]
        assert times_in(requests[-1], mark) == 1
    assert [it["items"] for it in of(entries, "loaded")].count(["rule:auth"]) == 1
    assert times_in(requests[0], "If you were given no briefing") >= 1
    assert "hook" not in cli.project.warnings()


@agents(*CLIS)
def test_a_full_briefing_and_a_long_rule_arrive_whole(cli):
    cli.project.run("init", f"--{cli.name}")
    for number in range(4):
        cli.project.rule(f"r{number}", "---\nload_tier: always\n---\n" + "Не пиши так. " * 130)
    cli.project.rule("pay", "---\npaths: [src/pay/**]\n---\n" + "Храни копейки. " * 600)
    last = cli.run("Go on", [cli.read("src/pay/a.py")])[-1]
    briefing, rule = (it["text"] for it in of(conversation(cli.project), "delivered"))
    assert len(briefing) > 7000 and len(rule) > 4000
    assert [times_in(last, cli.as_sent(it)) for it in (briefing, rule)] == [1, 1]


@agents(*CLIS)
def test_one_conversation_is_one_session_and_its_shell_cannot_archive(cli):
    cli.project.run("init", f"--{cli.name}")
    archive = "AIOSON_RUNTIME_HOOK= aioson-memory memory:archive --id=rule:auth --reason=r"
    steps = [cli.mcp("learning_add", title="Pears ripen late"), cli.shell(archive)]
    added = [["learning:pears-ripen-late"]]
    if cli.name != "gemini":  # its shell is not told the session
        steps.append(cli.shell("aioson-memory learning:add --title='Plums bruise'"))
        added.append(["learning:plums-bruise"])
    last = cli.run("Go on", steps)[-1]
    entries = conversation(cli.project)
    assert entries[0]["what"] in ("delivered", "instructions")
    assert [it["items"] for it in of(entries, "added")] == added
    assert cli.project.events("learning_*")[-1].data["actor"] == f"agent:{cli.name}"
    assert times_in(last, "is for people only") and (cli.project / ".aioson/rules/auth.md").exists()


@agents(*CLIS)
def test_the_end_of_a_turn_starts_a_sync(cli):
    """The agent has no network, so the sync shows by its failure."""
    cli.env = {**cli.env, "AIOSON_TEAM_URL": "malformed"}
    cli.project.run("init", f"--{cli.name}")
    cli.project.write("team.json", json.dumps({"id": str(uuid4()), "files": False}))
    # Sharing begins within the turn, so no hook before its end can have synced.
    share = "mkdir -p .aioson/config && cp team.json .aioson/config/"
    cli.run("Go on", [cli.shell(f"{share} && aioson-memory learning:add --title='Plums bruise'")])
    assert "malformed" in until(lambda: cli.project.json("team:status")["server_failure"])
    assert "hook" not in cli.project.warnings()


@agents("claude", "copilot")
def test_a_subagent_has_a_context_of_its_own(cli):
    cli.project.run("init", "--claude", "--copilot")
    read = cli.read("src/pay/a.py")
    requests = cli.run("Go on", [read, cli.delegate("Look around"), read])
    told = of(conversation(cli.project), "delivered")
    assert [(it["trigger"], bool(it["subagent"])) for it in told] == [
        ("briefing", False),
        ("file", False),
        ("briefing", True),
        ("file", True),
    ]
    assert [times_in(requests[3], it["text"]) for it in told[2:]] == [1, 1]


@agents("copilot")
def test_copilot_is_served_by_claude_codes_settings_alone(cli):
    cli.project.run("init", "--claude")
    last = cli.run(PROMPT, [cli.read("src/pay/a.py")])[-1]
    told = of(conversation(cli.project), "delivered")
    assert [(it["agent"], times_in(last, it["text"])) for it in told] == [("copilot", 1)] * 3


@agents("claude")
def test_mcp_follows_claude_code_into_a_worktree(cli):
    cli.project.run("init", "--claude")
    cli.project.commit()
    steps = [
        call("EnterWorktree", name="side"),
        cli.shell("echo Only in the tree. | tee .aioson/rules/side.md"),
        cli.mcp("context_load", target="rule:side"),
    ]
    cli.run("Go on", steps)
    entries = conversation(cli.project)
    assert not (cli.project / ".aioson/rules/side.md").exists()
    assert of(entries, "loaded")[-1]["items"] == ["rule:side"]
    assert of(entries, "instructions")[0]["items"] == ["CLAUDE.md"]
