import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from aioson.agents.clients import CLIENTS
from tests.support import AIOSON, CONFIG, STORE

ERROR = "OperationalError: database is locked"


def read_event(path, **more):
    event = {"session_id": "s-1", "cwd": "/", "hook_event_name": "PostToolUse", "tool_name": "Read"}
    return json.dumps(
        {**event, "tool_input": {"file_path": str(path)}, "tool_response": {}, **more}
    )


@pytest.fixture
def shop(project):
    project.rule("pay", "---\npaths: [src/**]\n---\n# Pay\n\nFirst line.\n\nKeep cents.\n")
    project.write("src/a b.py", "x = 1\n")
    project.learn("Stop the dev server before migrating", evidence=f"It gave {ERROR}")
    return project


def send(project, event, *flags):
    done = project.run("hook", *flags, stdin=json.dumps({"cwd": str(project.root), **event}))
    assert done.err == "" and not (project / ".aioson/runtime/hook-failures.log").exists()
    return json.loads(done.out or "{}")


def told(project, name, **fields):
    reply = send(project, {"hook_event_name": name, "session_id": "s-1", **fields})
    assert not reply or reply["hookSpecificOutput"]["hookEventName"] == name
    return reply["hookSpecificOutput"]["additionalContext"] if reply else ""


def after(project, tool, **arguments):
    return told(project, "PostToolUse", tool_name=tool, tool_input=arguments)


def failed(project, error, **more):
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}}
    return told(project, "PostToolUseFailure", **call, error=error, **more)


def command_of(project, name):
    project.run("init", f"--{name}")
    hooks = json.loads(project.read(CLIENTS[name].hooks_file))["hooks"]
    group = next(iter(hooks.values()))[0]
    return group.get("bash") or group["hooks"][0]["command"]


def test_the_command_that_init_writes_records_a_load_in_the_files_own_project(project, empty):
    event = read_event(project.rule("team/sessão"), agent_type="qa")
    subprocess.run(command_of(project, "claude"), shell=True, cwd=empty.root, input=event.encode())
    (load,) = project.events("rule_loaded")
    assert (load.subject, load.data["agent"], load.data["session"]) == (
        "rule:team/sessão",
        "qa",
        "s-1",
    )


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "copilot"])
def test_a_teammate_who_has_not_installed_us_notices_nothing(project, name):
    done = subprocess.run(
        command_of(project, name),
        shell=True,
        env={"PATH": "/nowhere"},
        input=b"{}",
        capture_output=True,
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_a_context_is_briefed_once_until_it_is_emptied(shop):
    sources = ("startup", "resume", "compact", "resume", "clear")
    briefed = [bool(told(shop, "SessionStart", source=it)) for it in sources]
    assert briefed == [True, False, True, False, True]


def test_a_custom_subagent_is_a_role_and_a_built_in_one_is_not(project):
    project.rule("dev", "---\nagents: [dev]\nload_tier: always\n---\nFor developers.\n")
    texts = [
        told(project, "SubagentStart", agent_id=it, agent_type=it)
        for it in ("dev", "qa", "Explore")
    ]
    assert ["For developers." in it for it in texts] == [True, False, True]


def test_the_event_after_a_compaction_brings_the_briefing_again(shop):
    view = {
        "sessionId": "c",
        "toolName": "view",
        "toolArgs": '{"path": "src/a b.py"}',
        "toolResult": {},
    }
    assert "Keep cents." in send(shop, view)["additionalContext"]
    assert send(shop, view) == send(shop, {"sessionId": "c", "trigger": "auto"}) == {}
    again = send(shop, view)["additionalContext"]
    assert "has a memory" in again and "Keep cents." in again and send(shop, view) == {}


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        *((it, {"file_path": "src/new.py"}) for it in ("Read", "Edit", "MultiEdit", "Write")),
        ("NotebookEdit", {"notebook_path": "src/a.ipynb"}),
        ("apply_patch", {"command": "*** Begin Patch\n*** Update File: src/new.py\n*** End Patch"}),
        ("Bash", {"command": "sed -i s/1/2/ 'src/a b.py'"}),
        ("Bash", {"command": "cat > src/a\\ b.py <<EOF\nit's\nEOF"}),
    ],
)
def test_a_file_that_is_read_or_edited_brings_its_rule_once(shop, tool, arguments):
    assert "Keep cents." in after(shop, tool, **arguments)
    assert after(shop, tool, **arguments) == ""


@pytest.mark.parametrize(
    ("command", "loads"),
    [
        ("cat .aioson/rules/a.md .aioson/rules/a.md 2>/dev/null", "a"),
        ("ls\ncd .aioson/rules && sed -n '1,9p' a.md | head -3; X=1 /bin/tail b.md", "ab"),
        ("bash -lc 'head .aioson/rules/*.md'", "ab"),
        ("ls .aioson/rules/a.md; git add .aioson/rules/a.md; echo 'cat .aioson/rules/a.md'", ""),
        ("cat .aioson/rules/none.md; sed -i s/a/b/ .aioson/rules/a.md", ""),
        ("cat .aioson/rules/a.md > .aioson/rules/b.md", ""),
        ("cat <<'EOF'\ncat .aioson/rules/a.md\nEOF\ncat .aioson/rules/b.md; echo 'open", "b"),
    ],
)
def test_a_rule_that_the_shell_shows_is_a_load(project, command, loads):
    for slug in "ab":
        project.rule(slug)
    after(project, "Bash", command=command)
    assert [it.subject for it in project.events("rule_loaded")] == [f"rule:{it}" for it in loads]


def test_a_path_with_an_at_sign_counts_as_read_and_the_prompt_is_not_kept(shop):
    shop.rule("a")
    assert "Keep cents." in told(
        shop, "UserPromptSubmit", prompt='Zebra @"src/a b.py", by @.aioson/rules/a.md.'
    )
    assert [it.subject for it in shop.events("rule_loaded")] == ["rule:a", "rule:pay"]
    assert "zebra" not in shop.run("events:export").out.lower()


def test_what_hooks_said_is_no_part_of_geminis_prompt(shop):
    task = "stop the dev server before migrating"
    assert told(shop, "BeforeAgent", prompt=f"<hook_context>{task}</hook_context>\n\nthanks") == ""
    assert "It gave" in told(shop, "BeforeAgent", prompt=task)


def test_a_failure_brings_its_lesson_or_one_suggestion_and_an_interrupt_nothing(shop):
    assert failed(shop, ERROR, is_interrupt=True) == failed(shop, "Exit code 1") == ""
    assert "record the lesson" in failed(shop, "Exit code 2\nzebra stampede")
    assert failed(shop, "Exit code 2\nwalrus overflow") == ""
    assert "It gave" in failed(shop, f"Exit code 1\n{ERROR}")


@pytest.mark.parametrize("code", [0, 1])
def test_only_the_exit_code_makes_an_output_an_error(shop, code):
    item = {"type": "CommandExecution", "id": "c1", "cwd": shop.root.as_uri(), "exit_code": code}
    transcript = shop.write("rollout-1.jsonl", json.dumps({"payload": {"item": item}}) + "\n")
    codex = {"tool_use_id": "c1", "transcript_path": str(transcript), "tool_response": ERROR}
    gemini = {"llmContent": f"Output: {ERROR}\nExit Code: {code}\nProcess Group PGID: 9"}
    copilot = {"textResultForLlm": f"{ERROR}\n<shellId: 1 completed with exit code {code}>"}
    for event in (
        {"session_id": "a", "hook_event_name": "PostToolUse", "tool_name": "Bash", **codex},
        {
            "session_id": "b",
            "hook_event_name": "AfterTool",
            "tool_name": "run_shell_command",
            "tool_response": gemini,
        },
        {"sessionId": "c", "toolName": "bash", "toolResult": copilot},
    ):
        send(shop, event)
    agents = [it.data["agent"] for it in shop.events("*delivered")]
    assert agents == ["codex", "gemini", "copilot"] * code


def test_only_our_own_tools_are_allowed_and_told_the_session(project):
    def before(tool):
        event = {"hook_event_name": "PreToolUse", "session_id": "s-1", "tool_name": tool}
        return send(
            project, {**event, "tool_input": {"query": "q", "_caller": {"session": "made up"}}}
        )

    said = before("mcp__aioson-memory__memory_search")["hookSpecificOutput"]
    arguments = said["updatedInput"]
    assert (said["permissionDecision"], arguments["query"], arguments["_caller"]["session"]) == (
        "allow",
        "q",
        "s-1",
    )
    for tool in ("Bash", "mcp__other__memory_search", "mcp__aioson-memory__x__memory_search"):
        assert before(tool) == {}


@pytest.mark.parametrize(("config", "recalls"), [('{"recall": false}', False), ("{oops", True)])
def test_the_setting_turns_recall_off_and_leaves_recording_on(shop, config, recalls):
    shop.write(CONFIG, config)
    assert bool(told(shop, "SessionStart")) == recalls
    after(shop, "Read", file_path=".aioson/rules/pay.md")
    assert len(shop.events("rule_loaded")) == 1


def test_a_busy_store_delivers_nothing_and_the_load_waits_its_turn(shop):
    with closing(sqlite3.connect(shop / STORE)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        started = time.monotonic()
        assert after(shop, "Bash", command="cat src/* .aioson/rules/pay.md") == ""
        assert time.monotonic() - started < 3
    while not (loads := shop.events("rule_loaded")) and time.monotonic() - started < 30:
        time.sleep(0.1)
    assert [it.data["session"] for it in loads] == ["s-1"] and not shop.events("*delivered")


def test_a_file_in_a_worktree_gets_that_trees_rule(repository):
    side = repository.worktree()
    side.rule("py", "---\npaths: ['*.py']\n---\nOnly in the tree.\n")
    assert "Only in the tree." in after(repository, "Read", file_path=str(side.write("a.py", "")))


def test_a_start_makes_no_project_and_never_uses_the_home_folder(empty, own_home):
    (own_home / ".aioson").mkdir()
    assert told(empty, "SessionStart") == told(empty, "SessionStart", cwd=str(own_home)) == ""
    assert list(empty.root.iterdir()) == list((own_home / ".aioson").iterdir()) == []


def test_an_event_that_asks_nothing_imports_next_to_nothing(project):
    event = read_event("", tool_name="Bash", tool_input={"command": "git status"})
    command = [sys.executable, "-X", "importtime", AIOSON, "hook"]
    imported = subprocess.run(command, input=event, capture_output=True, text=True).stderr.split()
    assert "aioson.agents.hook.meaning" in imported
    assert {"sqlite3", "typing", "dataclasses", "aioson.errors"}.isdisjoint(imported)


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


def test_a_file_that_nothing_is_about_is_passed_over_until_something_is(project):
    """The quick look must notice each kind of news that the whole recall would."""
    path = project.write("src/app.py", "")
    project.rule("other", "---\npaths: [web/**]\n---\nOther.\n")
    event = {"hook_event_name": "PostToolUse", "tool_name": "Read", "session_id": "s"}
    stdin = json.dumps({**event, "tool_input": {"file_path": str(path)}})

    def hook():
        done = project.run("hook", stdin=stdin, env={"PYTHONPROFILEIMPORTTIME": "1"})
        return done.out, "context.recall" in done.err

    def falls_quiet():
        return ("", False) in (hook() for _ in range(30))

    assert falls_quiet()
    rule = project / ".aioson/rules/other.md"
    before = rule.stat()
    rule.write_text(rule.read_text().replace("web", "src"))
    os.utime(rule, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "rule:other" in hook()[0]
    rule.unlink()
    assert falls_quiet()
    project.learn("Mind the import order", files=["src"])
    assert "Mind the import order" in hook()[0]
