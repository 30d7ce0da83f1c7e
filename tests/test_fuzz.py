"""Damaged team files and hook events, from fixed seeds. AIOSON_FUZZ_SEEDS=200 runs more."""

import io
import json
import os
import random
import shutil
from contextlib import closing, suppress
from copy import deepcopy
from pathlib import Path
from uuid import UUID, uuid4

import pytest

from aioson import cli
from aioson.agents.clients import CLIENTS, TOOLS
from aioson.agents.hook.main import handle_stdin
from aioson.events import catalog
from aioson.events.shapes import keys_of
from tests.support import FEATURES, Folder, jsonl
from tests.team.clones import TEAM, Clone, forged, sealed

SEEDS = range(int(os.environ.get("AIOSON_FUZZ_SEEDS", 3)))
FIXTURE = Path(__file__).with_name("release_0_2")
FILES = [it.read_bytes() for it in sorted(FIXTURE.glob("team/**/*.jsonl"))]

NUMBERS = [0, -1, 1, 2, 10**6, 2**31, 2**53 - 1, 1 - 2**53, 2**64]
TIMES = [f"{day}T{clock}Z" for day, clock in (
    ("0001-01-01", "00:00:00.000"), ("9999-12-31", "23:59:59.999"), ("1969-12-31", "23:59:59.999"),
    ("2026-02-30", "10:00:00.000"), ("2026-01-01", "24:00:00.000"),
)]  # fmt: skip
TEXTS = [
    *("", " ", "\0", "a\0b", "\x1b[2J\a", "a\r\nb", "\u2028\u202e", "İß🙂", "\ud800", "'\"%_*[", "{0}"),
    *(".", "..", "../../outside", "/", "a/b", "a\\b", "-x", "a#b", "a:b", "<b>", "---\nx: y"),
    *("rule:auth", "rule:", "brain:x#", "learning:sum-in-cents", ".aioson/rules/auth.md"),
    *("x" * 500, " x", "x/", "e\u0301", ".aioson/context/x.json", "learning:x", "é" * 4000, "word " * 20_000, "2026-01-01", *TIMES[:2]),
]  # fmt: skip
VALUES = [None, True, False, 0.5, [], {}, [[]], [{}], [None], {"id": 1}, *NUMBERS[:3], "text"]


def slots(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


def mutate(pick, data, texts):
    """Most changes keep the type, since those get past the checks."""
    if not (found := list(slots(data))):
        return
    (holder, key), luck = pick.choice(found), pick.random()
    if luck < 0.1:
        del holder[key]
    elif luck < 0.25:
        holder[key] = deepcopy(pick.choice(VALUES))
    elif isinstance(holder[key], list):
        holder[key] = deepcopy(holder[key]) * pick.choice((0, 2, 50))
    else:
        holder[key] = pick.choice(NUMBERS if isinstance(holder[key], int) else texts)


def damaged(pick, content):
    start = pick.randrange(len(content))
    end = start + pick.choice((0, 1, 50, len(content)))
    put = pick.choice((b"", b"\0", b"\n", b"\xff", b"[" * 5000, b"9" * 5000, pick.randbytes(3)))
    return content[:start] + put + content[end:]


def example(hint):
    if keys := hasattr(hint, "__required_keys__") and keys_of(hint):
        return {key: example(inner) for key, (inner, _) in keys.items()}
    inner = getattr(hint, "__args__", None)
    return [example(inner[0])] if inner else {int: 1, bool: True}.get(hint, "text")


def shared_lines():
    """A real line of each type that a team shares."""
    lines = [json.loads(line) for content in FILES for line in content.splitlines()]
    distilled = next(it for it in lines if it["type"] == catalog.DISTILLED)
    lines.append({**distilled, "type": str(catalog.DISTILLATION_FAILED)})
    assert {it["type"] for it in lines} == catalog.SHARED
    return lines


def mutant(pick, line, lines):
    line = deepcopy(line) | {"id": str(UUID(int=pick.getrandbits(128)))}
    other = pick.choice(lines)
    borrowed = [other["id"], other["subject"].partition(":")[2]]
    keys = keys_of(catalog.TYPES[line["type"]].shape) | keys_of(catalog.Stamp)
    for _ in range(pick.randint(1, 3)):
        luck = pick.random()
        if luck < 0.15:
            kind = pick.choice(catalog.TYPES[line["type"]].subjects.split(", "))
            line["subject"] = kind + pick.choice(pick.choice((TEXTS, borrowed)))
        elif luck < 0.3:
            line["time"] = pick.choice(TIMES)
        elif luck < 0.6:
            key = pick.choice(sorted(keys))
            added = {key: line["data"].get(key, example(keys[key][0]))}
            mutate(pick, added, pick.choice((TEXTS, TEXTS, borrowed)))
            line["data"].update(added)
        else:
            mutate(pick, line["data"], pick.choice((TEXTS, TEXTS, borrowed)))
    with suppress(ValueError):  # what has no canonical form keeps its old hash
        return sealed(line)
    return line


@pytest.fixture
def clone(tmp_path, monkeypatch):
    made = Clone(tmp_path / "outer/clone")
    shutil.copytree(FIXTURE / "team", made / TEAM)
    made.write(".aioson/config/team.json", (FIXTURE / "team.json").read_bytes())
    made.rule("auth", "---\npaths: [src/**]\n---\nCheck the audience.\n")
    made.write("src/pay.py", "x = 1\n")
    made.add("Quinces ripen late", "own", evidence="The walrus said so")
    monkeypatch.chdir(made.root)
    with closing(made.api):
        yield made


@pytest.fixture
def verb(capfd):
    def run(*arguments, codes=(0,)):
        code, shown = cli.run(list(arguments)), "".join(capfd.readouterr())
        assert code in codes, (arguments, shown[-2000:])
        assert "fault in aioson" not in shown and "distillation failed" not in shown, shown[-2000:]
        assert "\x1b" not in shown, arguments
        return shown

    return run


@pytest.mark.parametrize("seed", SEEDS)
def test_no_team_file_stops_a_verb_or_changes_what_is_ours(clone, verb, tmp_path, seed):
    pick, lines = random.Random(seed), shared_lines()
    ours = next(it for it in clone.learnings() if it[0] == "quinces-ripen-late")
    planted = [damaged(pick, pick.choice(FILES)) for _ in range(20)]
    for type in sorted(catalog.SHARED) * 12:
        line = pick.choice([it for it in lines if it["type"] == type])
        planted.append(jsonl([mutant(pick, line, lines)]))
    for number, content in enumerate(planted):
        clone.write(f"{TEAM}/2026/ab/{number:032x}.jsonl", content)
    before = Folder(tmp_path).files(".")

    assert "quinces-ripen-late" in verb("memory:search", "quinces")
    assert "walrus" in verb("context:recall", "--task=do quinces ripen late?", "--session=s")
    verb("context:recall", "--task=round, seed, pin, skip tests", "--file=src/pay.py")
    verb("memory:search", "round seed pin skip orders deploy", "--surface=all")
    for arguments in ("review", "team:status", "learning:list", "memory:list", "events:log"):
        verb(arguments)
    verb("doctor", codes=(0, 1))
    verb("memory:history", "--id=rule:auth")
    ids = [it[0] for it in clone.learnings()]
    assert [clone.api.show_learning(id).id for id in ids] == ids
    for id in pick.sample(ids, 5):
        verb("memory:history", f"--id=learning:{id}")
        verb("learning:show", f"--id={id}")
    assert 20 < len(clone.skipped()) < len(planted) - 40
    assert Folder(tmp_path).files(".") == before

    verb("learning:add", "--title=Round once, at the end", "--session=later")
    verb("feature:close", "--slug=checkout", "--verdict=PASS")
    verb("report")
    tables = clone.tables()
    verb("events:rebuild")
    assert clone.tables() == tables
    assert ours in clone.learnings()
    after = Folder(tmp_path).files(".")
    assert {path: after.get(path) for path in before} == before
    outputs = ("report.html", FEATURES, TEAM, ".aioson/rules/", ".aioson/.git")
    prefixes = tuple(f"outer/clone/{it}" for it in outputs)
    assert [it for it in after.keys() - before.keys() if not it.startswith(prefixes)] == []


def added(subject):
    line = next(it for it in shared_lines() if it["type"] == catalog.LEARNING_ADDED)
    return forged(line, subject=subject, data={**line["data"], "title": str(uuid4())})


@pytest.mark.parametrize("name", ["a\\b", " x", "x/", "a//b", "e\u0301", ".aioson/context/x.json"])
def test_a_learning_that_nobody_could_name_is_not_taken_in(clone, name):
    before = clone.learnings()
    path = clone.plant([added(f"learning:{name}")])
    assert (clone.learnings(), clone.skipped()) == (before, [path])


@pytest.mark.parametrize(
    "name",
    ["x" * 500, ".hidden", "learning:x", "rule:auth"],
    ids=lambda it: it[:10],
)
def test_two_learnings_with_one_odd_id_can_each_be_archived(clone, name):
    before = clone.learnings()
    clone.plant([added(f"learning:{name}"), added(f"learning:{name}")])
    ids = [it[0] for it in clone.learnings() if it not in before]
    for id in ids:
        clone.api.archive(f"learning:{id}", "unwanted")
    assert list(map(clone.status, ids)) == ["archived"] * 2


def hook_events(root):
    """Each agent's own forms."""
    path, task, call = str(root / "src/pay.py"), "do quinces ripen late? @src/pay.py", "cat src/*"
    claude = {"session_id": "s", "cwd": str(root), "transcript_path": str(root / "t.jsonl")}
    codex = {**claude, "turn_id": "t", "tool_use_id": "c1"}
    gemini = {**claude, "timestamp": "2026-01-01T10:00:00Z"}
    copilot = {"sessionId": "s", "cwd": str(root), "timestamp": 1}

    def named(base, name, **fields):
        return {**base, "hook_event_name": name, **fields}

    def tool(base, name, tool, response, **arguments):
        return named(base, name, tool_name=tool, tool_input=arguments, tool_response=response)

    patch = "*** Begin Patch\n*** Update File: src/pay.py\n*** End Patch"
    return [
        named(claude, "SessionStart", source="clear"),
        named(claude, "SubagentStart", agent_id="a", agent_type="qa"),
        named(claude, "UserPromptSubmit", prompt=task),
        named(claude, "InstructionsLoaded", file_path=path),
        tool(claude, "PreToolUse", CLIENTS["claude"].tool_prefix + min(TOOLS), {}, query="q"),
        tool(claude, "PostToolUse", "Read", {}, file_path=str(root / ".aioson/rules/auth.md")),
        tool(claude, "PostToolUseFailure", "Bash", {}, command=call) | {"error": "Exit code 1\nno"},
        tool(codex, "PostToolUse", "apply_patch", "Done", command=patch),
        tool(codex, "PostToolUse", "Bash", "x = 1", command=call),
        named(gemini, "BeforeAgent", prompt=task),
        named(gemini, "PreCompress", trigger="manual"),
        tool(gemini, "AfterTool", "read_many_files", {}, include=["src/*.py"]),
        tool(
            gemini, "AfterTool", "run_shell_command", {"llmContent": "Exit Code: 1"}, command=call
        ),
        {**copilot, "source": "new"},
        {**copilot, "prompt": task},
        {**copilot, "toolName": "view", "toolArgs": json.dumps({"path": path}), "toolResult": {}},
        {**copilot, "stopReason": "end_turn"},
    ]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_hook_answers_any_event_with_one_object_or_nothing(clone, capfd, monkeypatch, seed):
    pick, replies, before = random.Random(seed), [], clone.files(".")
    texts = [it for it in TEXTS if it not in ("/", "..", "../../outside")]  # stay in the project
    for number, event in enumerate(hook_events(clone.root) * 8):
        event = deepcopy(event)
        for _ in range(pick.randint(1, 2)):
            mutate(pick, event, texts)
        given = json.dumps(event).encode()
        given = damaged(pick, given) if pick.random() < 0.1 else given
        if number % 50:
            monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(given)))
            handle_stdin(pick.choice([None] * 10 + sorted(CLIENTS)))
            out, err = capfd.readouterr()
        else:
            done = clone.run("hook", stdin=given)
            out, err = done.out, done.err
        assert err == "", given[:1000]
        replies += [json.loads(out)] if out else []
    assert {type(it) for it in replies} == {dict}
    assert {k: v for k, v in clone.files(".").items() if k in before or TEAM not in k} == before
    assert clone.api.verify().problems == []
