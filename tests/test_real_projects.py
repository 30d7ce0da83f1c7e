"""Checks on data that is not ours to ship. AIOSON_SAMPLES names a folder that holds:

aioson-auth  github.com/jaimevalasek/aioson-auth at f799ef6
shop         a project after a week under the Node tool 1.60.0
faquad       FaQuAD, in the form that benchmarks/relevance.py reads
"""

import os
import shutil
from pathlib import Path

import pytest

from benchmarks.relevance import evaluate
from tests.support import Folder

SAMPLES = Path(os.environ.get("AIOSON_SAMPLES", ""))
pytestmark = pytest.mark.skipif("AIOSON_SAMPLES" not in os.environ, reason="needs AIOSON_SAMPLES")


def copy_of(name, tmp_path):
    return Folder(shutil.copytree(SAMPLES / name, tmp_path / name, copy_function=shutil.copyfile))


def test_the_five_verbs_on_a_public_project(tmp_path):
    project = copy_of("aioson-auth", tmp_path)
    before = project.files()
    project.run("context:load", "--target=rule:security-baseline", "--agent=dev")
    assert "security-baseline" in project.found("secrets", surface="rules")
    for verb in ("memory:archive", "memory:restore"):
        for target in ("rule:security-baseline", "brain:dev/patterns"):
            project.run(verb, f"--id={target}", "--reason=r")
    assert project.files() == before
    project.learn("Seed last", 3)
    assert project.close("new").distillation.promoted == ["seed-last"]


def test_the_briefing_of_a_public_project_names_every_rule(tmp_path):
    project = copy_of("aioson-auth", tmp_path)
    text = project.run("context:recall").out
    slugs = [it.stem for it in (project / ".aioson/rules").rglob("*.md") if it.stem != "README"]
    assert len(slugs) == 13 and [it for it in slugs if f"rule:{it}:" not in text] == []
    assert project.warnings() == {}


def test_the_node_tools_history_is_adopted(tmp_path):
    shop = copy_of("shop", tmp_path)
    assert "counter" in shop.json("memory:search", "rate-limit")["results"][0]["title"]
    assert shop.sql(
        "SELECT count(*) FROM project_learnings WHERE learning_id LIKE 'learning-%'"
    ) == [(15,)]
    assert shop.sql("SELECT count(*) FROM execution_events WHERE event_type LIKE '%loaded'") == [
        (11,)
    ]
    counts = dict(shop.sql("SELECT event_type, count(*) FROM evolution_log GROUP BY 1"))
    assert [counts[it] for it in ("archived", "restored", "auto_distillation")] == [10, 4, 6]
    shop.run("memory:restore", "--id=rule:logging")
    assert "second version" in shop.read(".aioson/rules/logging.md")
    assert "never-loaded" in shop.warnings()["rule_staleness"]
    done = shop.json("devlog:process")
    assert (done["added"], done["reinforced"]) == (["sort-wishlists-by-date-added"], [])
    shop.assert_sound()


def test_a_clone_without_the_database_keeps_the_curation(tmp_path):
    shop = copy_of("shop", tmp_path)
    shutil.rmtree(shop / ".aioson/runtime")
    shop.run("devlog:process")
    assert shop.close("wishlist").distillation.promoted == ["review-the-diff-before-pushing"]
    assert shop.sql("SELECT status FROM project_learnings WHERE title LIKE 'Fax%'") == [
        ("archived",)
    ]
    assert len(shop.found("Delivery dates shift at midnight")) == 1


def test_search_finds_the_passage_for_a_real_question():
    scores = evaluate(SAMPLES / "faquad")
    assert scores["aioson"][1] >= max(0.95, scores["plain FTS5"][1])
