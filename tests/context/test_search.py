import json
import sqlite3
from contextlib import closing

import pytest

from tests.support import STORE, Folder


def test_the_layout_in_text_and_json(project):
    project.learn("authn-refresh-token-ttl", 4, evidence="Autenticação JWT: TTL de 7 dias.")
    project.learn(
        "Validar claim 'aud' na autenticação com JWT.",
        2,
        id="jwt-audience-check",
        type="domain",
        evidence="um " * 50,
    )
    project.write(".aioson/config/learning-loop.json", '{"auto_promote_threshold": 2}')
    project.close("f")
    heading, *entries = project.run("memory:search", "autenticação JWT").out.split("\n\n")
    assert heading == '2 results for "autenticação JWT"'
    assert [entry[:4] for entry in entries] == ["[1] ", "[2] "]
    assert sorted(entry[4:].rstrip() for entry in entries) == [
        "authn-refresh-token-ttl  (promoted)\n    Autenticação JWT: TTL de 7 dias.\n    Evidence: 4 sessions",
        "jwt-audience-check  (for_review)\n    Validar claim 'aud' na autenticação com JWT.\n    Evidence: 2 sessions",
    ]
    reply = project.json("memory:search", "autenticação JWT")
    assert (reply["query"], reply["sanitized_query"], reply["total"]) == (
        "autenticação JWT",
        '"autenticação" "JWT"',
        2,
    )
    assert {"id", "title", "status", "score", "snippet", "type"} <= reply["results"][0].keys()
    assert reply["results"][0]["score"] <= reply["results"][1]["score"] < 0


def test_a_search_that_finds_nothing_is_logged(project):
    assert project.run("memory:search", "xyzzy").out == '0 results for "xyzzy"\n'
    assert [it.data["query"] for it in project.events("searched")] == ["xyzzy"]


@pytest.mark.parametrize("query", ['*()^:+"', "---", "- +"])
def test_a_query_of_operators_is_unparseable_but_no_error(project, query):
    reply = project.json("memory:search", query)
    assert (reply["ok"], reply["reason"]) == (False, "query_unparseable")


@pytest.mark.parametrize(
    "arguments", [(), ("",), ("  ",), ("x", "--limit=0"), ("x", "--surface=all-of-it")]
)
def test_bad_arguments_exit_1(project, arguments):
    project.refusal("memory:search", *arguments)


@pytest.mark.parametrize("words", [("once", "lesson"), ("once", "lesson", "more")])
def test_an_unquoted_query_gets_a_hint_and_creates_nothing(empty, words):
    assert f"memory:search '{' '.join(words)}'" in empty.run("memory:search", *words, code=1).err
    assert list(empty.root.iterdir()) == []


def test_the_query_may_be_a_flag_or_start_with_a_dash(project, empty):
    project.learn("Never push with -f or --force")
    assert empty.json("memory:search", "--query=push", str(project.root))["total"] == 1
    assert project.json("memory:search", "-f")["total"] == 1
    assert project.run("memory:search", "--", "--force").out.startswith("1 results")


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("rate-limit", "the rate-limit"), ("rate-limit", "a rate limit"), ("rate-limit", "ratelimit it"),
        ("ratelimit", "the rate-limit"), ("2026-05-14", "since 2026-05-14"), ("src/auth.py", "see src/auth.py"),
        ("node.js", "pin Node.js"), ("NOT", "do not"), ("a AND", "a cat and dog"), ("it's", "it's late"),
        ("migration", "run migrations"), ("autenticacao", "a autenticação"), ("sessões", "uma sessão por vez"),
        ("validação", "Validar token"), ("商品名", "日本語の商品名を確認する"), ("user", "call getUserName"),
        ("get_user_name", "call getUserName"), ("getUserName", "call get_user_name"), ("C++", "Plan C"),
        ("std::vector", "use std::vector<int>"), ("ภาษา", "ใช้ภาษาไทย"), ("हिन्दी", "यह हिन्दी है"),
        ("STRASSE", "die Straße"), ("a-b.c", "ab c"), ("NEAR(x, y)", "near x y"),
    ],
)  # fmt: skip
def test_what_was_typed_is_found(project, query, text):
    project.learn(text, id="wanted")
    project.learn("something else", id="other")
    assert project.found(query) == ["wanted"]


@pytest.mark.parametrize(
    ("query", "text"), [("note", "this is not what it was"), ("商品名", "名品商"), ("мой", "мои")]
)
def test_a_lookalike_is_no_result(project, query, text):
    project.learn(text, id="other")
    assert project.found(query) == []


def test_a_learning_is_found_by_its_own_id(project):
    project.learn("Unrelated words", id="once-hyphenated-id")
    assert project.found("once-hyphenated-id") == ["once-hyphenated-id"]


def test_cpp_ranks_above_plan_c(project):
    project.learn("Plan C")
    project.learn("Always pin the C++ toolchain in every build")
    assert project.found("C++")[0] == "always-pin-the-cpp-toolchain-in-every-build"


def test_a_whole_question_gives_the_closest_entries_apart(project):
    project.learn("Validar token JWT")
    project.learn("Trocar o token")
    project.learn("Como o gato")
    reply = project.json("memory:search", "como validar o token JWT")
    assert (reply["results"], reply["total"]) == ([], 0)
    assert [hit["id"] for hit in reply["closest"]] == ["validar-token-jwt", "trocar-o-token"]
    assert (
        "\nClosest matches\n\n[1] validar-token-jwt"
        in project.run("memory:search", "como validar o token JWT").out
    )
    assert project.found("como validar o token JWT", match="any", limit=1) == ["validar-token-jwt"]


def test_a_snippet_is_the_users_own_text_around_the_match(project):
    project.learn("Long", evidence="filler " * 200 + "As Migrações falham. " + "filler " * 200)
    snippet = project.json("memory:search", "migracao")["results"][0]["snippet"]
    assert (
        "As Migrações falham." in snippet
        and snippet[0] == snippet[-1] == "…"
        and len(snippet) < 210
    )


def test_surfaces_and_archived_entries(project):
    project.learn("cache lesson", id="l")
    project.rule("r", "---\nname: [broken\n---\ncache rule")
    project.rule("README", "cache")
    project.rule("_draft", "cache")
    project.brain("shop/b", n1="cache node")
    assert project.found("cache") == ["l"]
    assert project.found("cache", surface="rules") == ["r"]
    assert sorted(project.found("cache", surface="all")) == ["l", "r", "shop/b/n1"]
    for target in ("rule:r", "learning:l", "brain:shop/b"):
        project.run("memory:archive", f"--id={target}", "--reason=old")
    assert project.found("cache", surface="all") == []
    hits = project.json("memory:search", "cache", "--surface=all", "--include-archived")["results"]
    assert sorted((hit["type"], hit["status"]) for hit in hits) == [
        (it, "archived") for it in ("brain", "learning", "rule")
    ]


def test_rules_are_searched_as_they_are_on_the_disk_now(project):
    rule = project.rule("r", "apple")
    assert project.found("apple", surface="rules") == ["r"]
    rule.write_text("grape")
    assert (project.found("apple", surface="rules"), project.found("grape", surface="rules")) == (
        [],
        ["r"],
    )
    rule.unlink()
    assert project.found("grape", surface="rules", include_archived=True) == []


def test_a_learning_in_a_file_is_searchable_and_other_json_is_not(project):
    project.write(
        ".aioson/context/mine.json", "\ufeff" + json.dumps({"Title": "Pears", "evidence": "ripe"})
    )
    project.write(".aioson/context/other.json", json.dumps({"title": "Pears"}))
    assert project.found("pears") == ["mine"]


def test_a_search_answers_unlogged_while_another_process_writes(project):
    project.learn("Pears")
    with closing(sqlite3.connect(project / STORE)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        done = project.run("memory:search", "pears")
    assert done.out.startswith("1 results") and "not logged" in done.err
    assert project.events("searched") == []


def test_a_lesson_is_out_for_as_long_as_its_rule_is_in_a_fresh_clone_too(repository, tmp_path):
    for name in "123":
        repository.devlog(name, "Seed last", *(["Seed the other way as well"] * (name == "1")))
    repository.close("f")
    repository.run("memory:archive", "--id=rule:seed-last", "--reason=wrong")
    repository.commit()
    repository.git("clone", "-q", ".", str(tmp_path / "fresh"))
    fresh = Folder(tmp_path / "fresh")
    fresh.run("devlog:process")
    for clone in (repository, fresh):
        assert clone.found("seed", limit=1) == ["seed-the-other-way-as-well"]
        hit = clone.json("memory:search", "seed last", "--include-archived")["results"][0]
        assert (hit["id"], hit["status"]) == ("seed-last", "archived")
        clone.run("memory:restore", "--id=rule:seed-last")
        assert clone.found("last") == ["seed-last"]


def test_the_reader_sees_what_an_entry_says(project):
    project.learn("Seed last", evidence="A foreign key broke.")
    project.rule("r", "---\nname: r\ndescription: Mind the keys\ntags: [foreign]\n---\nAlways.\n")
    shown = project.run("memory:search", "foreign", "--surface=all").out
    assert "    Seed last — A foreign key broke.\n" in shown and "    Mind the keys\n" in shown
