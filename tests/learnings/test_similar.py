"""Similar lessons, their groups, and titles that conflict."""

import sqlite3
from contextlib import closing

import pytest

from aioson.memory.learnings.groups import gather
from aioson.memory.learnings.similar import similar
from aioson.text.conflict import contradict
from aioson.workspace.project import find_project
from benchmarks.relevance import read
from benchmarks.similar import DATA, ENGLISH, grouped, named, silent
from tests.support import STORE, jsonl

WORDINGS = (
    "Clear the price cache after an import",
    "Imports leave the price cache stale",
    "The price cache must be cleared when importing",
)
UNRELATED = ("Gift cards never expire", "Pin Node in CI", "Run pytest inside the container")


def like(project, title, evidence=None, own=None):
    with closing(sqlite3.connect(project / STORE)) as db:
        found = similar(db, find_project(project / ".").tree, title, evidence, own)
    return [f"{it.type}:{it.id}" for it in found]


def gathered(project, changed, *apart):
    with closing(sqlite3.connect(project / STORE)) as db:
        return gather(db, changed, lambda *pair: set(pair) in apart)


def test_a_twin_is_named_in_a_memory_of_two(project):
    first, _ = map(project.learn, WORDINGS[:2])
    assert like(project, WORDINGS[1], own=2) == [f"learning:{first}"]
    assert like(project, UNRELATED[0]) == like(project, "🙂") == []


def test_rules_are_named_but_no_brain_and_nothing_archived(project):
    for slug in ("kept", "gone"):
        project.rule(slug, f"# {WORDINGS[0]}\n")
    project.brain("prices", node=WORDINGS[0])
    learning = project.learn(WORDINGS[1])
    project.close("f")
    for target in ("rule:gone", f"learning:{learning}"):
        project.run("memory:archive", f"--id={target}", "--reason=wrong")
    assert like(project, WORDINGS[2]) == ["rule:kept"]


def test_a_promoted_learning_comes_once_and_is_not_like_its_own_rule(project):
    id = project.learn(WORDINGS[0], 3)
    project.close("f")
    assert like(project, WORDINGS[2]) == [f"learning:{id}"]
    assert like(project, WORDINGS[0], own=1) == []


def test_only_the_opening_of_long_evidence_is_compared(project):
    opening = "Redis kept the old totals. " * 40
    id = project.learn(WORDINGS[0], evidence=opening + " ".join(f"w{n}" for n in range(9000)))
    assert like(project, WORDINGS[1], opening + "other " * 9000) == [f"learning:{id}"]


@pytest.mark.parametrize(("titles", "groups"), [(WORDINGS, [[1, 2, 3]]), (UNRELATED, [])])
def test_three_lessons_alone_are_a_group_only_if_alike(project, titles, groups):
    for title in titles:
        project.learn(title)
    assert gathered(project, [1, 2, 3]).groups == gathered(project, [3]).groups == groups


def test_a_pair_that_is_apart_is_not_joined_through_a_third(project):
    ids = [project.learn(title) for title in WORDINGS]
    candidates, groups = gathered(project, [1, 2, 3], {1, 2})
    assert {(it.id, it.other) for it in candidates} == {(ids[2], ids[0]), (ids[2], ids[1])}
    assert groups == [[1, 3]]


def test_a_chain_of_pairs_is_not_one_group(project):
    for start in range(0, 12, 2):
        project.learn(" ".join(f"word{n}" for n in range(start, start + 4)))
    candidates, groups = gathered(project, range(1, 7))
    assert (len(candidates), max(map(len, groups))) == (5, 2)


def test_templated_titles_give_few_candidates_in_any_order(project):
    rows = ({"title": f"Restart worker {n % 90} after deploy {n // 90}"} for n in range(300))
    project.run("learning:add", "--from=-", stdin=jsonl(rows))
    found = gathered(project, range(1, 301))
    assert 0 < len(found.candidates) <= 4 * 300
    assert found == gathered(project, range(300, 0, -1))


def test_the_shop_keeps_its_rates():
    lessons = [it for it in read(DATA / "shop/lessons.jsonl") if not it["opposes"]]
    assert named(lessons, "terse", "plain") >= 0.97
    assert named(lessons, "portuguese") >= 0.9
    assert silent(lessons, 2, *ENGLISH) >= 0.8
    whole, mixed, groups = grouped(lessons, *ENGLISH)
    assert whole >= 0.85
    assert mixed <= 0.03 * groups


def test_near_duplicates_are_named_and_never_merged(project):
    titles = (
        "Always use prepared statements in queries", "Never use prepared statements in queries",
        "Clear the price cache after an import", "Clear price caches after imports",
        "Pin Python 3.11 in CI", "Pin Python 3.12 in CI", "Gift cards never expire",
    )  # fmt: skip
    ids = [project.learn(title) for title in titles]
    assert len(project.close("f").distillation.merge_candidates) == 3
    assert project.close("g").distillation.merge_candidates == []
    pairs = project.json("learning:distill")["merge_candidates"]
    assert sorted((it["other"], it["id"], it["conflicting"]) for it in pairs) == [
        (*ids[:2], True),
        (*ids[2:4], False),
        (*ids[4:6], True),
    ]
    assert project.json("learning:list")["total"] == len(titles)


@pytest.mark.parametrize(
    ("one", "other", "opposed"),
    [
        ("Use npm, not pnpm", "Use pnpm, not npm", True),
        ("Use npm instead of pnpm", "Use pnpm", True),
        ("Run seeding before migrations", "Run the migrations before seeding", True),
        ("Seed before the tests", "Seed after the tests", True),
        ("Keep pool size > 10", "Keep pool size < 10", True),
        ("timeout 30", "timeout 60s", True),
        ("Gift cards expire", "Gift cards never expire", True),
        ("Use o cache", "Não use o cache", True),
        ("Run migrations before seeding", "Before seeding, run migrations", False),
        ("Never mock the database", "Don't mock the database", False),
        ("Use pnpm, not npm", "Use pnpm", False),
        ("Set a timeout", "Set a timeout of 30", False),
        ("Rodar testes no container", "Rodar testes dentro do container", False),
    ],
)
def test_titles_that_say_the_opposite(one, other, opposed):
    assert contradict(one, other) == contradict(other, one) == opposed
