"""What holds for every verb."""

import subprocess
import sys

import pytest

from aioson.commands.verbs import SUMMARIES
from tests.support import AIOSON, AS_AGENT, STORE, jsonl

LOAD = ("context:load", "--target=rule:a", "--agent=dev")


def test_the_overview_names_every_verb(empty):
    shown = empty.run("--help").out
    assert [verb for verb in SUMMARIES if f"  {verb} " not in shown] == []


@pytest.mark.parametrize("verb", SUMMARIES)
def test_each_verbs_help_has_an_example_of_it(empty, verb):
    assert f"aioson {verb}" in empty.run(verb, "--help").out.partition("example:")[2]


@pytest.mark.parametrize(
    ("typed", "meant"), [("memory:serach", "memory:search"), ("verify", "events:verify")]
)
def test_a_mistyped_verb_gets_the_nearest_one(empty, typed, meant):
    assert f"did you mean {meant}?" in empty.run(typed, code=1).err


@pytest.mark.parametrize(
    "arguments", [LOAD[:2], (*LOAD, "--verb"), (*LOAD, "--nope"), (*LOAD, ".", "x")]
)
def test_an_argument_error_exits_1_with_one_json_document(project, arguments):
    assert project.refusal(*arguments)[0] == "invalid_argument"
    assert project.run(*arguments, code=1).out == ""


@pytest.mark.parametrize("place", range(3))
def test_the_path_may_stand_anywhere_and_flags_take_either_form(project, empty, place):
    flags = [("--target", "rule:a"), ("--agent=dev",)]
    flags.insert(place, (str(project.root),))
    empty.run("context:load", *(word for flag in flags for word in flag))
    assert len(project.events("rule_loaded")) == 1


def test_a_verb_in_a_subfolder_uses_the_project_above(project):
    (project / "src/x").mkdir(parents=True)
    project.run(*LOAD, cwd="src/x")
    assert (project / STORE).exists() and not (project / "src/x/.aioson").exists()


def test_the_walk_does_not_settle_on_the_home_folder(own_home, empty):
    (own_home / ".aioson").mkdir()
    (own_home / "code").mkdir()
    empty.run(*LOAD, str(own_home / "code"))
    assert (own_home / "code" / STORE).exists() and not (own_home / STORE).exists()
    empty.run(*LOAD, str(own_home))
    assert (own_home / STORE).exists()


@pytest.mark.parametrize(
    "line",
    [
        "memory:search x", "memory:list", "doctor", "events:export", "events:verify", "events:replay",
        "events:log", "events:rebuild", "learning:list", "learning:show --id=x", "init --dry-run",
        "memory:archive --id=rule:x --reason=r", "memory:restore --id=rule:x", "devlog:process",
        "learning:promote --id=x", "learning:edit --id=x --title=t", "learning:distill --dry-run",
        "memory:reconcile --dry-run", "memory:history --id=rule:x", "learning:add --title=",
        "feature:close --slug=x --verdict=maybe", "events:import --from=-",
    ],
)  # fmt: skip
def test_reading_refusing_and_dry_runs_create_nothing(empty, line):
    empty.run(*line.split(), code=None)
    assert list(empty.root.iterdir()) == []


def test_a_writer_starts_a_project_that_git_ignores(empty):
    empty.run(*LOAD)
    assert empty.read(".aioson/runtime/.gitignore") == "*\n"


def test_a_path_that_does_not_exist_is_an_error(empty):
    assert empty.refusal(*LOAD, "nowhere")[0] == "path_not_found"


@pytest.mark.parametrize(
    "verb",
    [
        "memory:archive",
        "memory:restore",
        "learning:edit",
        "learning:promote",
        "learning:merge",
        "events:redact",
    ],
)
def test_an_agent_is_refused_before_anything_else(empty, verb):
    assert empty.refusal(verb, "nowhere", "--dry-run", env=AS_AGENT)[0] == "hook_blocked"


def test_output_is_utf8_in_any_locale(project):
    env = {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    assert (
        project.run("notify", "--level=info", "--topic=t", "--message=ação", env=env).out
        == "ℹ [t] ação\n"
    )


def test_an_argument_that_is_not_utf8_is_refused_before_a_file_moves(project):
    rule = project.rule("a")
    assert "UTF-8" in project.refusal("memory:archive", "--id=rule:a", b"--reason=caf\xe9")[1]
    assert rule.exists()


@pytest.mark.parametrize("verb", ["events:export", "learning:list"])
def test_a_closed_pipe_ends_a_command_quietly(project, verb):
    project.run(
        "learning:add", "--from=-", stdin=jsonl({"title": f"lesson {n} " * 20} for n in range(900))
    )
    done = subprocess.run(
        f"'{AIOSON}' {verb} | head -1", shell=True, cwd=project.root, capture_output=True
    )
    assert (done.stdout.count(b"\n"), done.stderr) == (1, b"")


@pytest.mark.parametrize(
    ("level", "sign", "code"), [("info", "ℹ", 0), ("WARN", "⚠", 0), ("block", "⛔", 2)]
)
def test_notify_prints_records_and_blocks(project, level, sign, code):
    done = project.run(
        "notify", f"--level={level}", "--topic=T", "--message=M", "--agent=qa", code=code
    )
    assert done.out == f"{sign} [T] M\n"
    rows = project.sql("SELECT event_type, agent_name, message FROM execution_events")
    assert rows == [(f"notify_{level.lower()}", "qa", "M")]


@pytest.mark.parametrize(
    "arguments", [LOAD, ("memory:search", "x"), ("learning:add", "--title=x", "--agent=a")]
)
def test_everyday_verbs_import_nothing_slow_and_start_no_process(repository, arguments):
    repository.run("learning:add", "--title=first")
    command = [sys.executable, "-X", "importtime", "-m", "aioson", *arguments]
    done = subprocess.run(command, cwd=repository.root, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "aioson.cli" in imported
    assert not imported & {
        "sqlite_utils",
        "yaml",
        "tqdm",
        "dulwich",
        "subprocess",
        "jinja2",
        "fcntl",
    }
