import json
import shutil

import pytest
import yaml

from tests.support import CONFIG, FEATURES, jsonl


def notifications(project):
    return project.sql(
        "SELECT event_type, message, json_extract(payload_json, '$.topic') FROM execution_events"
    )


def test_one_lesson_in_three_features_is_one_promoted_learning(project):
    for feature, title in zip(
        "abc", ("Seed the DB last", "seed the db last.", "**SEED  the DB last**"), strict=True
    ):
        reply = project.json(
            "learning:add", f"--title={title}", f"--feature={feature}", f"--evidence=in {feature}"
        )
    assert (reply["id"], reply["sessions"]) == ("seed-the-db-last", 3)
    done = project.run("feature:close", "--slug=c", "--verdict=PASS")
    assert (
        done.err == "ℹ [learning-loop] distillation: 1 promoted, 0 for review, 0 merge candidates\n"
    )
    assert project.read(".aioson/rules/seed-the-db-last.md") == (
        "---\nname: seed-the-db-last\ndescription: Seed the DB last\nlearning: seed-the-db-last\n---\n\n"
        "# Seed the DB last\n\n## Evidence\n\nin a\n\nin b\n\nin c\n"
    )
    assert project.sql("SELECT status, promoted_to FROM project_learnings") == [
        ("promoted", ".aioson/rules/seed-the-db-last.md")
    ]
    assert project.chain("learning:seed-the-db-last") == ["created", "promoted"]
    project.assert_sound()


def test_the_summary_has_true_counts(project):
    ids = [
        project.learn(title, 3)
        for title in ("alpha", "bravo", "charlie", "delta", "echo", "foxtrot")
    ]
    waiting = [project.learn(f"{type} thing", 3, type=type) for type in ("domain", "preference")]
    project.learn("Run migrations before seeding", 2)
    project.learn("Run the migration before seeding")
    project.close("f")
    assert notifications(project) == [
        (
            "notify_info",
            "distillation: 6 promoted, 2 for review, 1 merge candidates",
            "learning-loop",
        )
    ]
    assert [project.status(id) for id in ids + waiting] == ["promoted"] * 6 + ["for_review"] * 2
    assert (
        project.close("g").distillation.summary
        == "distillation: 0 promoted, 0 for review, 0 merge candidates"
    )


@pytest.mark.parametrize(
    ("title", "id"),
    [
        ("Validação de sessão", "validacao-de-sessao"), ("日本語の商品名を確認する", "日本語の商品名を確認する"),
        ("Pin C++", "pin-cpp"), ("Pin C#", "pin-c-sharp"), ("Auth: check aud", "auth-check-aud"),
        ("\"Quoted\" 'twice' # --- x", "quoted-twice-x"), ("a\n---\nb: \x1b\x85\u2028c", "a-b-c"), ("null", "null"),
        ("Avoid oauth2client", "avoid-oauth2client"), ("Мой файл", "мой-файл"), ("2026", "2026"),
    ],
)  # fmt: skip
def test_any_title_gives_a_readable_id_and_valid_frontmatter(project, title, id):
    assert project.learn(title, 3) == id
    project.close("f")
    header = yaml.safe_load(project.read(f".aioson/rules/{id}.md").split("\n---\n")[0])
    assert (header["name"], header["description"]) == (id, title)


@pytest.mark.parametrize(
    "titles", [("a > b", "a < b"), ("Use `!`", "Use `;`"), ("README", "readme!?"), ("🙂", "🙁")]
)
def test_titles_that_share_a_slug_stay_apart_and_both_become_rules(project, titles):
    ids = [project.learn(title, 3) for title in titles]
    assert len(set(ids)) == 2
    assert project.close("f").distillation.promoted == ids


@pytest.mark.parametrize("copy_is_kept", [True, False])
def test_an_archived_rule_never_comes_back(project, copy_is_kept):
    promoted = project.learn("Seed last", 3)
    project.rule("pin-node")
    project.close("f")
    for slug in (promoted, "pin-node"):
        project.run("memory:archive", f"--id=rule:{slug}", "--reason=wrong")
    if not copy_is_kept:
        shutil.rmtree(project / ".aioson/rules/_archived")
    project.learn("Seed last", 5)
    project.learn("Pin node", 3)
    assert project.close("g").distillation.promoted == []
    assert list((project / ".aioson/rules").glob("*.md")) == []


def test_a_name_that_is_taken_goes_to_review_and_stops_no_other(project):
    project.rule("seed-last", "Mine.")
    project.write(".aioson/rules/a", "a file")
    blocked = [project.learn("Seed last", 3), project.learn("Nested", 3, id="a/b")]
    free = project.learn("Other", 3)
    result = project.close("f").distillation
    assert (result.for_review, result.promoted) == (blocked, [free])
    assert project.read(".aioson/rules/seed-last.md") == "Mine."


@pytest.mark.parametrize(
    ("config", "status"),
    [
        ({"auto_promote_threshold": 2, "other": 1}, "promoted"),
        ({"AUTO_PROMOTE_THRESHOLD": 2}, "promoted"),
        ({}, "active"),
        ({"auto_promote_threshold": 2, "enabled": False}, "active"),
        ({"auto_promote_threshold": 2, "skip_on_classification": ["small"]}, "active"),
    ],
)
def test_each_key_of_the_config_takes_effect(project, config, status):
    project.write(CONFIG, "\ufeff" + json.dumps(config))
    project.write(".aioson/context/project.context.md", "---\nclassification: SMALL\n---\n")
    id = project.learn("Seed last", 2)
    project.close("f")
    assert project.status(id) == status


@pytest.mark.parametrize(
    "config",
    ["{oops", "[]", '{"enabled": "no"}', '{"auto_promote_threshold": 0}', '{"timeout_ms": 1}'],
)
def test_a_failed_hook_leaves_the_feature_closed_and_the_next_one_works(project, config):
    project.run(
        "learning:add",
        "--from=-",
        stdin=jsonl({"title": f"lesson {n}", "sessions": list("abc")} for n in range(30)),
    )
    project.write(CONFIG, config)
    project.run("feature:close", "--slug=f", "--verdict=PASS", failing=True)
    assert "| f | done |" in project.read(FEATURES)
    assert project.chain("feature:f") == ["distillation_failed"]
    assert [message.partition(":")[0] for _, message, _ in notifications(project)] == [
        "distillation failed"
    ]
    assert len(project.files(".aioson/rules")) < 30
    project.assert_sound()
    (project / CONFIG).unlink()
    project.run("learning:distill")
    assert len(project.files(".aioson/rules")) == 30


def test_a_dry_run_says_what_a_real_one_does(project):
    project.learn("Seed last", 3)
    project.devlog("1", "[domain] Noon")
    project.learn("Noon", 2, type="domain")
    before = project.events(), project.files()
    dry = project.json("learning:distill", "--dry-run")
    assert (project.events(), project.files()) == before
    assert dry == {**project.json("learning:distill"), "dry_run": True}
    assert (dry["promoted"], dry["for_review"]) == (["seed-last"], ["noon"])
