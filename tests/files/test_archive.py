import json

import pytest

from tests.support import INDEX, today


def archive(project, target, *flags):
    return project.json("memory:archive", f"--id={target}", "--reason=obsoleta", *flags)


def restore(project, target, *flags):
    return project.json("memory:restore", f"--id={target}", *flags)


def test_an_archive_and_a_restore_with_their_replies_and_rows(project):
    project.rule("legacy")
    done = project.run(
        "memory:archive", "--id=rule:legacy", "--reason=obsoleta", "--feature=authn", "--json"
    )
    active, copy = ".aioson/rules/legacy.md", f".aioson/rules/_archived/{today()}/legacy.md"
    shared = {"ok": True, "type": "rule", "slug": "legacy"}
    assert json.loads(done.out) == {
        **shared,
        "action": "archived",
        "source": active,
        "dest": copy,
        "evolution_log_rowid": 2,
    }
    assert done.err == '⚠ [memory] archiving rule "legacy": obsoleta\n'
    assert restore(project, "rule:legacy", "--reason=back") == {
        **shared,
        "action": "restored",
        "source": copy,
        "dest": active,
        "evolution_log_rowid": 3,
    }
    project.run("events:rebuild")
    rows = project.sql(
        "SELECT id, event_type, reason, actor, feature_slug FROM evolution_log WHERE id > 1"
    )
    assert rows == [
        (2, "archived", "obsoleta", "human", "authn"),
        (3, "restored", "back", "human", None),
    ]
    starts, ends = zip(*project.sql("SELECT start_at, end_at FROM evolution_log"), strict=True)
    assert ends == (*starts[1:], None)
    types = [it.type for it in project.events()]
    assert (
        types.index("aioson.notified")
        < types.index("aioson.change_intended")
        < types.index("aioson.archived")
    )


@pytest.mark.parametrize("slug", ["team/x", "sessão", "sessa\u0303o", "a b", "auth-1"])
@pytest.mark.parametrize("content", [b"\xef\xbb\xbf---\r\nname: x\r\n---\r\n", b"caf\xe9", b""])
def test_any_name_and_any_bytes_come_back(project, slug, content):
    project.rule(slug, content)
    before = project.files()
    with project.memory() as memory:
        assert (
            memory.archive(f"rule:{slug}", "why").dest
            == f".aioson/rules/_archived/{today()}/{slug}.md"
        )
        memory.restore(f"rule:{slug}")
    assert project.files() == before
    project.assert_sound()


def test_a_noop_a_dry_run_and_a_refusal_leave_no_trace(project):
    project.rule("a")
    project.rule("b")
    assert archive(project, "rule:a", "--dry-run")["dry_run"] is True
    assert not (project / ".aioson/runtime").exists()
    archive(project, "rule:a")
    before = project.events(), project.files()
    noop = project.run("memory:archive", "--id=rule:a", "--reason=r", "--json")
    assert (json.loads(noop.out)["action"], noop.err) == ("noop", "")
    assert archive(project, "rule:b", "--dry-run")["dest"].endswith("/b.md")
    assert restore(project, "rule:a", "--dry-run")["dry_run"] is True
    assert project.refusal("memory:archive", "--id=rule:zzz", "--reason=r")[0] == "target_not_found"
    assert project.refusal("memory:restore", "--id=rule:b")[0] == "target_not_found"
    assert (project.events(), project.files()) == before


def test_restore_takes_exactly_that_slug(project):
    project.rule("auth-jwt")
    project.rule("auth-1")
    archive(project, "rule:auth-jwt")
    archive(project, "rule:auth-1")
    assert project.refusal("memory:restore", "--id=rule:auth")[0] == "target_not_found"


@pytest.mark.parametrize(("kind", "ending"), [("rule", ".md"), ("brain", ".brain.json")])
def test_copies_of_one_day_get_suffixes_and_the_newest_comes_back(project, kind, ending):
    path, names = f".aioson/{kind}s/x{ending}", []
    for version in "123":
        project.write(path, version)
        names.append(archive(project, f"{kind}:x")["dest"].rpartition("/")[2])
    assert names == [f"x{ending}", f"x-1{ending}", f"x-2{ending}"]
    restore(project, f"{kind}:x")
    assert project.read(path) == "3"
    assert project.refusal("memory:restore", f"--id={kind}:x")[0] == "destination_exists"


def test_of_copies_that_the_log_never_saw_the_newest_date_and_suffix_win(project):
    for name in (
        "2025-01-01/auth-7",
        "2025-01-01/auth",
        "2026-01-01/auth",
        "2026-01-01/auth-2",
        "2026-01-01/auth-10",
        "2026-06-01/auth-1",
    ):
        project.rule(f"_archived/{name}", name)
    restore(project, "rule:auth")
    restore(project, "rule:auth-1")
    assert project.read(".aioson/rules/auth.md") == "2026-01-01/auth-10"
    assert project.read(".aioson/rules/auth-1.md") == "2026-06-01/auth-1"


def test_the_log_orders_copies_when_the_clock_went_back(project, clock):
    with project.memory() as memory:
        for day in ("2026-06-01", "2020-01-01"):
            clock(day)
            project.rule("x", day)
            memory.archive("rule:x", "why")
        memory.restore("rule:x")
    assert project.read(".aioson/rules/x.md") == "2020-01-01"


@pytest.mark.parametrize("slug", ["shop/cart/n-001", "n-001"])
def test_a_node_is_refused_and_its_brain_named(project, slug):
    brain = project.brain("shop/cart", **{"n-001": "text"})
    assert (
        "brain:shop/cart,"
        in project.refusal("memory:archive", f"--id=brain:{slug}", "--reason=r")[1]
    )
    assert brain.exists()


@pytest.mark.parametrize("slugs", ["b", "ab", "bc", "abc"])
@pytest.mark.parametrize(
    "layout",
    [
        lambda it: json.dumps(it),
        lambda it: "\ufeff" + json.dumps(it, indent="\t").replace("\n", "\r\n"),
    ],
)
def test_the_brain_index_loses_and_regains_the_same_entry(project, slugs, layout):
    entries = [{"id": it, "path": f".aioson/brains/{it}.brain.json", "tags": ["é"]} for it in slugs]
    project.write(INDEX, layout({"v": 1, "brains": entries, "more": []}))
    for slug in slugs:
        project.brain(slug)
    before = project.files()
    with project.memory() as memory:
        memory.archive("brain:b", "why")
        assert json.loads((project / INDEX).read_bytes())["brains"] == [
            it for it in entries if it["id"] != "b"
        ]
        (project / f".aioson/brains/_archived/{today()}").rename(
            project / ".aioson/brains/_archived/old"
        )
        memory.restore("brain:b")
    assert project.files() == before


def test_a_broken_brain_index_is_left_alone(project):
    project.brain("b")
    project.write(INDEX, "{oops")
    assert "cannot be read" in project.run("memory:archive", "--id=brain:b", "--reason=r").err
    assert project.read(INDEX) == "{oops"


def test_a_learning_needs_no_file_and_gets_its_status_back(project):
    id = project.learn("Seed last", 3, evidence="it failed")
    project.close("f")
    snapshot = json.loads(project.read(archive(project, f"learning:{id}")["dest"]))
    assert (snapshot["title"], snapshot["evidence"], project.status(id)) == (
        "Seed last",
        "it failed",
        "archived",
    )
    assert restore(project, f"learning:{id}")["dest"] == f".aioson/context/{id}.json"
    assert project.status(id) == "promoted"
    (project / archive(project, f"learning:{id}")["dest"]).unlink()
    restore(project, f"learning:{id}")
    assert project.status(id) == "promoted"
    project.assert_sound()


def test_a_context_file_is_moved_whether_or_not_the_log_knew_it(project):
    project.write(".aioson/context/notes.json", "[1]")
    assert project.read(archive(project, "learning:notes")["dest"]) == "[1]"


def test_editing_a_snapshot_changes_only_what_was_edited(project):
    id = project.learn("Foo", evidence="one")
    copy = project / archive(project, f"learning:{id}")["dest"]
    copy.write_text(copy.read_text().replace('"one"', '"zebra"'))
    path = project / restore(project, f"learning:{id}")["dest"]
    project.learn("Foo", evidence="two")
    for _ in range(2):
        path.write_text(path.read_text() + "\n")
        project.run("memory:reconcile")
    assert project.json("learning:show", f"--id={id}")["evidence"] == "zebra\n\ntwo"


def test_a_link_is_neither_moved_nor_followed_out_of_the_project(project, empty):
    secret = empty.write("private.md", "hunter")
    project.rule("a").with_name("link.md").symlink_to(secret)
    (project / ".aioson/rules/_archived").symlink_to(empty.root)
    assert project.refusal("memory:archive", "--id=rule:link", "--reason=r")[0] == "symbolic_link"
    assert project.refusal("memory:archive", "--id=rule:a", "--reason=r")[0] == "invalid_slug"
    assert project.found("hunter", surface="rules") == []
    assert project.warnings() == {"skipped_files": [".aioson/rules/link.md"]}


def test_a_bare_slug_or_a_path_names_its_target_unless_two_share_it(project):
    project.rule("team/a")
    copy = archive(project, "team/a")["dest"]
    assert restore(project, copy)["dest"] == ".aioson/rules/team/a.md"
    project.learn("Both", id="team/a")
    assert "ambiguous" in project.refusal("memory:archive", "--id=team/a", "--reason=r")[1]
