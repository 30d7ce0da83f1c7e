"""Worktrees, branches, `git clean` and second clones, with real git."""

import shutil

import pytest

from tests.support import COPY, STORE, Folder

LOAD = ("context:load", "--target=rule:auth", "--agent=dev")


def worktree(repository, path, name="side"):
    repository.git("worktree", "add", "-q", "-b", name, str(path / name))
    return Folder(path / name)


def clone(repository, path, *options):
    repository.git("clone", "-q", *options, ".", str(path))
    return Folder(path)


def test_a_worktrees_lessons_and_loads_outlive_it(repository, tmp_path):
    side = worktree(repository, tmp_path)
    side.run("learning:add", "--title=Pears")
    side.run(*LOAD)
    repository.git("worktree", "remove", str(side.root))
    assert repository.found("pears") == ["pears"]
    repository.run(*LOAD)
    assert [
        (it.data.get("worktree"), it.data["branch"]) for it in repository.events("rule_loaded")
    ] == [("side", "side"), (None, "main")]


@pytest.mark.parametrize("below", [".", "packages/app"])
def test_a_worktree_finds_a_project_that_git_does_not_track(empty, below):
    empty.git("init", "-q")
    empty.write(f"{below}/src/file", "")
    empty.commit()
    empty.run("learning:add", below, "--title=Pears")
    side = worktree(empty, empty / ".claude/worktrees")
    assert side.json("memory:search", "pears", cwd=f"{below}/src")["total"] == 1
    assert empty.json("events:log", below)["events"][-1]["type"] == "aioson.searched"


def test_a_bare_repository_keeps_the_store_in_its_git_folder(repository, tmp_path):
    bare = clone(repository, tmp_path / "bare.git", "--bare")
    one, two = worktree(bare, tmp_path, "one"), worktree(bare, tmp_path, "two")
    one.learn("Pears")
    bare.git("worktree", "remove", "--force", str(one.root))
    assert two.found("pears") == ["pears"] and (bare / "aioson/events.sqlite").exists()


def test_two_trees_with_different_rules_do_not_contradict_each_other(repository, tmp_path):
    repository.rule("both", "shared")
    repository.commit()
    side = worktree(repository, tmp_path)
    side.rule("both", "other")
    repository.run(*LOAD)
    side.run("memory:archive", "--id=rule:auth", "--reason=on a branch")
    assert (repository / ".aioson/rules/auth.md").exists() and not (
        side / ".aioson/rules/auth.md"
    ).exists()
    before = repository.events("file_*")
    for tree in (repository, side) * 2:
        tree.run(*LOAD)
        tree.close("f")
        assert tree.found("other", surface="rules") == ["both"] * (tree is side)
        tree.assert_sound()
    assert repository.events("file_*") == before


@pytest.mark.parametrize("is_merged", [True, False])
def test_an_archive_in_a_worktree_stands_only_if_it_is_merged(repository, tmp_path, is_merged):
    repository.run(*LOAD)
    side = worktree(repository, tmp_path)
    side.run("memory:archive", "--id=rule:auth", "--reason=why")
    side.commit()
    if is_merged:
        repository.git("merge", "-q", "side")
    repository.git("worktree", "remove", str(side.root))
    repository.run("memory:reconcile")
    assert repository.chain("rule:auth") == ["created", "archived"] + ["restored"] * (not is_merged)
    repository.assert_sound()


def test_a_checkout_brings_an_archived_rule_back_and_it_can_be_archived_again(repository):
    repository.run("memory:archive", "--id=rule:auth", "--reason=one")
    repository.git("checkout", "--", ".aioson/rules/auth.md")
    assert (
        repository.json("memory:archive", "--id=rule:auth", "--reason=two")["action"] == "archived"
    )
    rows = repository.sql("SELECT event_type, actor FROM evolution_log")
    assert rows == [
        ("created", "auto"),
        ("archived", "human"),
        ("restored", "auto"),
        ("archived", "human"),
    ]


def test_a_pulled_archive_is_credited_to_its_author_and_an_uncommitted_edit_to_nobody(
    repository, tmp_path
):
    repository.rule("other")
    repository.commit()
    ours = clone(repository, tmp_path / "ours")
    ours.run(*LOAD)
    repository.run("memory:archive", "--id=rule:auth", "--reason=why")
    repository.commit("--author=Teammate <teammate@example.com>")
    commit = repository.git("rev-parse", "HEAD").strip()
    repository.commit("--allow-empty")
    ours.commit("--allow-empty")
    ours.git("pull", "-q", "--no-rebase")
    ours.rule("other", "mine")
    ours.run("memory:reconcile", env={"PATH": ""})
    (moved,), (edited,) = ours.events("file_moved"), ours.events("file_edited")
    assert [moved.data[key] for key in ("actor", "commit", "author")] == [
        "auto",
        commit,
        "Teammate <teammate@example.com>",
    ]
    assert "author" not in edited.data


def test_a_rule_left_on_an_abandoned_branch_can_be_written_again(repository):
    repository.git("checkout", "-qb", "abandoned")
    id = repository.learn("Seed last", 3)
    repository.close("f")
    repository.commit()
    repository.git("checkout", "-q", "main")
    assert repository.warnings()["learning_orphans"] == [id]
    repository.run("learning:promote", f"--id={id}")
    assert "# Seed last" in repository.read(f".aioson/rules/{id}.md")


def test_a_rule_keeps_its_age_through_a_checkout_and_in_a_new_worktree(repository, tmp_path):
    repository.close(*"abcde")
    (repository / ".aioson/rules/auth.md").unlink()
    repository.run("memory:reconcile")
    repository.git("checkout", "--", ".")
    repository.run("memory:reconcile")
    assert (
        repository.warnings()
        == worktree(repository, tmp_path).warnings()
        == {"rule_staleness": ["auth"]}
    )


def test_the_memory_survives_git_clean(repository):
    repository.learn("Pears")
    repository.run("memory:archive", "--id=rule:auth", "--reason=too strict")
    assert repository.read(COPY) == repository.run("events:export").out
    with open(repository / COPY, "ab") as copy:
        copy.write(b'{"torn by a kill')
    repository.git("clean", "-xdfq")
    done = repository.run("memory:search", "pears")
    assert done.out.startswith("1 results") and "restored" in done.err
    repository.git("clean", "-xdfq")
    assert "too strict" in repository.run("memory:history", "--id=rule:auth").out
    repository.learn("More")
    assert repository.read(COPY) == repository.run("events:export").out


def test_deleting_both_starts_afresh(repository):
    repository.learn("Pears")
    for folder in (".git/aioson", ".aioson/runtime"):
        shutil.rmtree(repository / folder)
    assert repository.found("pears") == []


def test_a_copy_that_cannot_be_written_fails_no_verb_and_doctor_says_so(repository):
    blocker = repository.write(".git/aioson", "a file in the way")
    assert "safety copy" in repository.run("learning:add", "--title=Pears").err
    assert list(repository.warnings()) == ["safety_copy"]
    blocker.unlink()
    repository.run("memory:reconcile")
    assert repository.warnings() == {}
    repository.write(COPY, repository.read(COPY).replace("audience", "tampered"))
    assert list(repository.warnings()) == ["safety_copy"]


def test_a_copy_is_never_overwritten_by_a_log_that_has_diverged(repository, empty):
    repository.learn("Pears")
    empty.learn("Other", 9)
    copy = repository.read(COPY)
    shutil.copy(empty / STORE, repository / STORE)
    assert "left alone" in repository.run("learning:add", "--title=x").err
    assert repository.read(COPY) == copy and "safety_copy" in repository.warnings()
    export = empty.run("events:export").out
    aside = repository.json("events:import", "--replace", "--from=-", stdin=export)["set_aside"][1]
    assert (repository.read(aside), repository.read(COPY)) == (copy, export)


def test_a_second_clone_does_not_undo_the_teams_curation(repository, tmp_path):
    for name in "123":
        repository.devlog(name, "Has a rule", "Archived rule", "Archived learning", "Merged away")
    repository.run("devlog:process")
    repository.run("learning:merge", "--id=merged-away", "--into=archived-learning")
    repository.run("learning:edit", "--id=archived-learning", "--title=Retitled")
    repository.run("memory:archive", "--id=learning:archived-learning", "--reason=r")
    repository.close("f")
    repository.git("add", "-A")
    repository.git("mv", ".aioson/rules/has-a-rule.md", ".aioson/rules/renamed.md")
    repository.run("memory:archive", "--id=rule:archived-rule", "--reason=r")
    repository.commit()
    second = clone(repository, tmp_path / "second")
    assert second.close("g").distillation.promoted == []
    assert second.files(".aioson/rules") == repository.files(".aioson/rules")
    assert sorted(second.sql("SELECT title, status FROM project_learnings")) == [
        ("Archived rule", "promoted"),
        ("Has a rule", "promoted"),
        ("Retitled", "archived"),
    ]


@pytest.mark.parametrize("transfer", [shutil.move, shutil.copytree])
def test_a_project_that_is_moved_or_copied_keeps_its_memory(repository, tmp_path, transfer):
    repository.learn("Pears")
    repository.run("memory:archive", "--id=rule:auth", "--reason=r")
    moved = Folder(transfer(repository.root, tmp_path / "100% new?#place"))
    moved.run("memory:restore", "--id=rule:auth")
    assert (moved.found("pears"), moved.warnings()) == (["pears"], {})
    assert str(tmp_path) not in moved.run("events:export").out


def test_an_archive_of_the_same_name_in_another_tree_does_not_confuse_a_restore(
    repository, tmp_path
):
    side = worktree(repository, tmp_path)
    for tree, text in ((side, "older"), (side, "newer"), (repository, "main's")):
        tree.rule("auth", text)
        tree.run("memory:archive", "--id=rule:auth", "--reason=r")
    side.run("memory:restore", "--id=rule:auth")
    assert side.read(".aioson/rules/auth.md") == "newer"


@pytest.mark.parametrize("noticed_in", ["main", "side"])
def test_a_worktree_that_takes_an_unmerged_ones_name_does_not_keep_its_archive(
    repository, noticed_in
):
    repository.run(*LOAD)
    repository.worktree().run("memory:archive", "--id=rule:auth", "--reason=why")
    repository.git("worktree", "remove", "--force", "../side")
    side = repository.worktree()
    side.run(*LOAD) if noticed_in == "side" else repository.run("memory:reconcile")
    assert repository.chain("rule:auth") == ["created", "archived", "restored"]
    side.assert_sound()


def test_line_endings_that_git_changes_are_nobodys_edit(repository):
    repository.devlog("1", "One")
    repository.run("devlog:process")
    repository.commit()
    before = repository.events()
    repository.git("config", "core.autocrlf", "true")
    for folder in (".aioson/rules", "aioson-logs"):
        shutil.rmtree(repository / folder)
    repository.git("checkout", "--", ".")
    assert "\r\n" in repository.read(".aioson/rules/auth.md")
    assert (repository.json("memory:reconcile")["changes"], repository.warnings()) == ([], {})
    assert repository.events() == before
    repository.run("memory:archive", "--id=rule:auth", "--reason=r")
    assert repository.chain("rule:auth") == ["created", "archived"]
    repository.assert_sound()


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_what_a_sparse_checkout_leaves_out_is_not_deleted(repository, index):
    repository.write("src/app.py", "")
    repository.commit()
    repository.run(*LOAD)
    repository.git("sparse-checkout", "set", "--cone", index, "src")
    assert not (repository / ".aioson/rules").exists()
    assert repository.json("memory:reconcile")["changes"] == []
    assert repository.chain("rule:auth") == ["created"]
