import json
import subprocess

import pytest

from tests.support import STORE

SETTINGS, SERVERS = ".claude/settings.json", ".mcp.json"


def read_event(path, **more):
    event = {"session_id": "s-1", "cwd": "/", "hook_event_name": "PostToolUse", "tool_name": "Read"}
    return json.dumps(
        {**event, "tool_input": {"file_path": str(path)}, "tool_response": {}, **more}
    )


def test_init_is_idempotent_and_has_a_dry_run(empty):
    dry = empty.json("init", "--claude", "--dry-run")
    assert dry == {**empty.json("init", "--claude"), "dry_run": True}
    before = empty.files(".")
    again = empty.json("init", "--claude")
    assert (again["created"], again["updated"], empty.files(".")) == ([], [], before)
    assert empty.warnings() == {}


def test_init_keeps_everything_else_in_the_settings(project):
    theirs = {"matcher": "Read", "hooks": [{"type": "command", "command": "aioson hooks:emit"}]}
    project.write(
        SETTINGS,
        "\ufeff"
        + json.dumps({"env": {"É": "1"}, "hooks": {"PostToolUse": [theirs]}, "x": 1}, indent=4),
    )
    project.write(SERVERS, '{"mcpServers": {"other": {"command": "x"}}}')
    project.run("init", "--claude")
    settings = json.loads(project.read(SETTINGS))
    assert (settings["env"], settings["x"]) == ({"É": "1", "AIOSON_RUNTIME_HOOK": "1"}, 1)
    assert (
        settings["hooks"]["PostToolUse"][0] == theirs and len(settings["hooks"]["PostToolUse"]) == 2
    )
    assert list(json.loads(project.read(SERVERS))["mcpServers"]) == ["other", "aioson-memory"]


@pytest.mark.parametrize("written", ["{oops", "[]", '{"mcpServers": []}', '{"a": 1, "a": 2}'])
def test_init_touches_nothing_if_a_file_cannot_be_parsed(empty, written):
    empty.write(SERVERS, written)
    assert SERVERS in empty.refusal("init", "--claude")[1]
    assert empty.files(".") == {SERVERS: written.encode()}


def test_the_command_that_init_writes_records_a_load_in_the_files_own_project(project, empty):
    project.run("init", "--claude")
    (hook,) = json.loads(project.read(SETTINGS))["hooks"]["PostToolUse"][0]["hooks"]
    event = read_event(project.rule("team/sessão"), agent_type="qa")
    done = subprocess.run(
        hook["command"], shell=True, cwd=empty.root, input=event.encode(), capture_output=True
    )
    assert (done.returncode, done.stdout, hook["timeout"] > 60) == (0, b"", True)
    (load,) = project.events("rule_loaded")
    assert (load.subject, load.data["agent"], load.data["session"]) == (
        "rule:team/sessão",
        "qa",
        "s-1",
    )


def test_brains_instructions_backslashes_and_links_count(project):
    rule = project.rule("a")
    (project / "link.md").symlink_to(rule)
    project.run("hook", stdin=read_event(str(project.brain("b")).replace("/", "\\")))
    project.run(
        "hook", stdin=json.dumps({"hook_event_name": "InstructionsLoaded", "file_path": str(rule)})
    )
    project.run("hook", stdin=read_event(project / "link.md"))
    assert [it.subject for it in project.events("*_loaded")] == ["brain:b", "rule:a", "rule:a"]


def test_anything_else_does_nothing(project, empty, own_home):
    (own_home / ".aioson").mkdir()
    paths = [project / "src/a.md", project.rule("README"), project.rule("_archived/2026-01-01/a")]
    paths += [empty / ".aioson/rules/a.md", own_home / ".aioson/rules/a.md"]
    for event in (*map(read_event, paths), read_event(project.rule("a"), tool_name="Edit"), ""):
        done = project.run("hook", "--json", stdin=event)
        assert done.out + done.err == ""
    assert (
        not (project / STORE).exists()
        and not (own_home / STORE).exists()
        and empty.files(".") == {}
    )


@pytest.mark.parametrize("broken", [STORE, ".aioson/runtime", None])
def test_a_failure_exits_0_and_doctor_shows_it(project, broken):
    blocker = broken and project.write(broken, "junk" * 500)
    done = project.run("hook", stdin=read_event(project.rule("a")) if broken else "{oops")
    assert done.out + done.err == ""
    if blocker:
        blocker.unlink()
    assert list(project.warnings()) == ["hook"]
    subprocess.run(project.json("doctor")["checks"][-1]["hint"], shell=True, check=True)
    assert project.warnings() == {}
