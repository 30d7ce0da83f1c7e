"""Masking and redaction. The credentials here are made up, and built so that no scanner trips."""

import json
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing

import pytest

from aioson.text.secrets import mask
from tests.support import COPY, STORE, Folder

TOKEN = "ghp_" + "a1B2" * 9
KEY = "-----BEGIN RSA " + "PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\n\n" + "MIIEow" * 10
SECRET = "it's-Zq9\"horse"


def holders(folder, text):
    """Our own files that hold the text, as typed or as an index would fold it."""
    kept = (path for path in folder.root.rglob("events.*") if path.is_file())
    return [path.name for path in kept if text.lower().encode() in path.read_bytes().lower()]


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        (f"use {TOKEN}.", "use [masked]."),
        (f"log\\n{TOKEN}", "log\\n[masked]"),
        ("AKIA" + "A1" * 8, "[masked]"),
        ("sk-ant-api03-" + "a_B-1" * 9, "[masked]"),
        ("xoxb-" + "1234567890-abcdefghij", "[masked]"),
        ("eyJ" + "a" * 20 + ".eyJ" + "b" * 20 + ".c", "[masked]"),
        (f"a {KEY}\n-----END RSA PRIVATE KEY----- b", "a [masked] b"),
        (f"{KEY}\nand then", "[masked]\nand then"),
        ("postgres://app:p@ss/w0rd@db/x", "postgres://app:[masked]@db/x"),
        ("Authorization: Basic " + "dXNlcjpwYXNz", "Authorization: Basic [masked]"),
        ("X-Api-Key: " + "a1" * 12, "X-Api-Key: [masked]"),
        ("dor_v1_" + "a1" * 32, "[masked]"),
        ("shpca_" + "a1" * 16, "[masked]"),
        ("shppa_" + "a1" * 16, "[masked]"),
        ("redis://:123#ab@db", "redis://:[masked]@db"),
        ("amqp://me@example.com:pw@host/", "amqp://me@example.com:[masked]@host/"),
        (
            "jdbc:x://h/db?user=a&password=hunter22&x=1",
            "jdbc:x://h/db?user=a&password=[masked]&x=1",
        ),
    ],
)
def test_known_shapes_are_masked_once(text, masked):
    assert mask(text) == mask(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "the token expires", "Authorization: Basic authentication is off", "0123456789abcdef" * 4, "task-management-for-the-whole-team-board",
        "sk-learn-is-not-a-key-at-all-really", "http://localhost:3000/a@b", "ssh://git@example.com:org/repo@v1",
        "http://localhost:3000,admin@example.com", "postgres://app:${PASSWORD}@db", "a PRIVATE KEY is secret",
    ],
)  # fmt: skip
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    "line",
    [
        "memory:search {}", "learning:add --title={}", "learning:add --title=t --evidence={}",
        "memory:archive --id=rule:auth --reason={}", "notify --level=info --topic=t --message={}",
        "feature:close --slug=f --verdict=FAIL --notes={}", "learning:add --from=-", "devlog:process",
    ],
)  # fmt: skip
def test_a_credential_is_never_stored_and_stderr_says_so(repository, line):
    repository.devlog("1", TOKEN)
    done = repository.run(*line.format(TOKEN).split(), stdin=json.dumps({"title": TOKEN}))
    assert "masked a secret" in done.err
    assert holders(repository, TOKEN[4:]) == []


def test_a_credential_in_a_learnings_file_is_not_stored(repository):
    repository.write(".aioson/context/x.json", json.dumps({"title": "t", "evidence": TOKEN}))
    assert "masked a secret" in repository.run("memory:reconcile").err
    assert holders(repository, TOKEN[4:]) == []


@pytest.fixture
def leaked(repository):
    repository.learn(f"Login with {SECRET}", 3, id="login", evidence=f"again {SECRET.upper()}")
    repository.rule("latin", b"caf\xe9 " + SECRET.encode())
    repository.close("f")
    repository.run("memory:search", SECRET + " nothing")
    repository.run("memory:archive", "--id=learning:login", f"--reason=holds {SECRET}")
    return repository


def test_a_redaction_leaves_no_byte_and_the_old_head_still_verifies(leaked, empty):
    export, head = leaked.run("events:export").stdout, leaked.events()[-1].hash
    leaked.run("events:import", "--replace", "--from=-", stdin=export)  # leaves a store set aside
    empty.run("events:import", "--from=-", stdin=export)
    dry = leaked.json("events:redact", "--reason=leak", "--dry-run", stdin=SECRET)
    assert leaked.run("events:export").stdout == export
    with closing(sqlite3.connect(leaked / STORE)) as other:  # keeps the WAL file in being
        other.execute("SELECT count(*) FROM stored_events").fetchall()
        done = leaked.run(
            "events:redact", f"--reason=leaked {SECRET}", "--json", stdin=SECRET + "\r\n"
        )
        assert holders(leaked, "zq9") == []
    reply = json.loads(done.out)
    assert reply["sequences"] == dry["sequences"] and "earlier exports" in done.err
    assert [path.rpartition("/")[2] for path in reply["files"]] == [
        "login.json",
        "latin.md",
        "login.md",
    ]
    assert leaked.json("events:verify", f"--expect-head={head}")["redactions"] == 1
    tables = leaked.tables()
    leaked.run("events:rebuild")
    assert leaked.tables() == tables
    empty.run("events:import", "--from=-", stdin=leaked.run("events:export").stdout)
    assert (holders(empty, "zq9"), empty.tables()) == ([], tables)


def test_a_second_redaction_and_a_replay_before_both_still_verify(leaked, empty):
    sequence = leaked.events()[-1].sequence
    for text in (SECRET, "Login with"):
        leaked.run("events:redact", "--reason=leak", stdin=text)
    leaked.run("events:verify")
    leaked.run("events:replay", f"--as-of={sequence}", f"--into={empty.root}")
    empty.run("events:verify")


def test_a_devlog_that_is_read_again_does_not_bring_the_text_back(repository):
    bullets = ["Use password Hunter2Hunter2 here", "Other\n  - with Hunter2Hunter2"]
    repository.devlog("1", *bullets)
    repository.run("devlog:process")
    repository.run("events:redact", "--reason=leak", stdin="Hunter2Hunter2")
    repository.devlog("1", *bullets, "New")
    assert repository.json("devlog:process")["added"] == ["new"]
    assert holders(repository, "hunter2") == []


def test_text_in_an_id_is_reported_as_not_removed(project):
    project.learn("Use correct horse battery")
    assert project.json("events:redact", "--reason=r", stdin="correct horse")["similar_ids"] == [
        "use-correct-horse-battery"
    ]
    assert project.refusal("events:redact", "--reason=r", stdin="battery")[0] == "text_remains"
    assert project.refusal("events:redact", "--reason=r", stdin="\n")[0] == "invalid_text"
    project.assert_sound()


@pytest.mark.parametrize(
    "line",
    [
        *(f"learning:add --title=t --{flag}={{}}" for flag in ("session", "agent", "feature", "id")),
        "context:load --target=rule:{} --agent=a", "context:load --target=rule:a --agent=a --session={}",
        "feature:close --slug={} --verdict=PASS", "notify --level=info --topic=t --message=m --agent={}",
        "memory:archive --id=rule:auth --reason=r --feature={}",
    ],
)  # fmt: skip
def test_a_credential_is_refused_as_a_name(repository, line):
    reason, message = repository.refusal(*line.format(TOKEN).split())
    assert (reason, TOKEN in message, holders(repository, TOKEN)) == ("secret_in_name", False, [])


def test_one_rule_of_matching_holds_for_events_former_titles_files_and_old_copies(repository):
    repository.learn("Ask Conceição Müller first", id="ask")
    repository.run("learning:edit", "--id=ask", "--title=Ask first")
    repository.run("memory:archive", "--id=learning:ask", "--reason=r")
    repository.rule("upper", "CONCEIÇÃO\n  MÜLLER")
    repository.rule("apart", "Concei\u0063\u0327a\u0303o Mu\u0308ller")
    repository.rule("latin", "conceição müller".encode("cp1252"))
    repository.rule("wide", "conceição müller".encode("utf-16"))
    repository.run("memory:reconcile")
    stray = repository.write(".git/aioson/gone/events.jsonl", repository.read(COPY))
    reply = repository.json("events:redact", "--reason=r", stdin="Conceição Müller")
    names = {path.rpartition("/")[2] for path in reply["files"]}
    assert names == {"ask.json", "upper.md", "apart.md", "latin.md", "wide.md", stray.name}
    stray.unlink()
    assert holders(repository, "concei") == []
    again = repository.json("events:redact", "--reason=r", "--dry-run", stdin="conceicao muller")
    assert again["sequences"] == []
    repository.assert_sound()


def test_a_redaction_always_says_who_made_it(repository):
    repository.run("memory:archive", "--id=rule:auth", "--reason=one thing")
    for text in ("one thing", "Curator", "curator@example.com"):
        repository.run("events:redact", "--reason=mine", stdin=text)
    assert {it.data["git_user"] for it in repository.events("redacted")} == {
        "Curator <curator@example.com>"
    }
    assert "urator" not in repository.events("archived")[0].data["git_user"]


@pytest.mark.parametrize(("private", "mode"), [(STORE, 0o600), (".aioson/runtime", 0o700)])
def test_no_copy_is_more_open_than_the_store(repository, private, mode):
    with tempfile.TemporaryDirectory() as scratch:  # pytest's own folders are private
        os.chmod(scratch, 0o755)
        project = Folder(shutil.copytree(repository.root, f"{scratch}/open"))
        project.learn("Pears")
        assert (project / COPY).stat().st_mode & 0o044
        (project / private).chmod(mode)
        project.run("context:load", "--target=rule:auth", "--agent=dev")
        assert (project / COPY).stat().st_mode & 0o077 == 0
        (aside,) = project.json("events:import", "--replace", f"--from={COPY}")["set_aside"]
        project.run("report")
        project.run("events:replay", "--into=then")
        copies = (COPY, aside, "report.html", "then/.aioson")
        assert [(project / it).stat().st_mode & 0o077 for it in copies] == [0] * 4
