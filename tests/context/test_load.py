import hashlib
import json

import pytest


def loads(project):
    rows = project.sql(
        "SELECT event_type, agent_name, payload_json FROM execution_events ORDER BY id"
    )
    return [(type, agent, json.loads(payload)) for type, agent, payload in rows]


def test_a_load_is_silent_and_needs_no_file(project):
    done = project.run("context:load", "--target=rule:authn-rules", "--agent=dev")
    assert done.out + done.err == ""
    payload = {
        "target_slug": "authn-rules",
        "target_path": ".aioson/rules/authn-rules.md",
        "agent": "dev",
    }
    assert loads(project) == [("rule_loaded", "dev", payload)]


def test_a_batch_adds_to_the_target_without_repeats_or_blanks(project):
    done = project.run(
        "context:load",
        "--target=rule:a",
        "--agent=dev",
        "--batch=b, ,a,c",
        "--batch=b,d",
        "--verbose",
    )
    assert done.out.splitlines() == [f"rule_loaded: {slug} (agent dev)" for slug in "abcd"]
    assert [payload["target_slug"] for _, _, payload in loads(project)] == list("abcd")


def test_json_and_the_feature(project):
    reply = project.json(
        "context:load", "--target=brain:sheldon-006", "--agent=sheldon", "--feature=authn-flow"
    )
    assert reply == {
        "ok": True,
        "event": "brain_loaded",
        "target": "sheldon-006",
        "agent": "sheldon",
        "targets": ["sheldon-006"],
    }
    assert loads(project)[0][2]["feature_slug"] == "authn-flow"


def test_the_node_tools_spellings_work(project):
    reply = project.json("context:load", "--target=rule", "--batch=a,b", "--agent=@dev")
    assert (reply["targets"], reply["agent"]) == (["a", "b"], "dev")


@pytest.mark.parametrize(
    ("typed", "slug"),
    [("RULES: ./team\\x ", "team/x"), ("rule:sessa\u0303o", "sessão"), ("rule:a//b/", "a/b")],
)
def test_targets_are_normalised(project, typed, slug):
    assert project.json("context:load", f"--target={typed}", "--agent=dev")["target"] == slug


@pytest.mark.parametrize(
    "typed",
    [
        "x",
        "rule:",
        "learning:x",
        "rule:../x",
        "rule:/etc/x",
        "rule:C:\\x",
        "rule:./ ../x",
        "rule:a\x1bb",
        "rule:out/x",
    ],
)
def test_a_malformed_or_escaping_target_is_refused(project, empty, typed):
    project.rule("a").with_name("out").symlink_to(empty.root)
    project.refusal("context:load", f"--target={typed}", "--agent=dev")
    assert not (project / ".aioson/runtime").exists()


def test_a_load_records_the_version_that_was_loaded_and_looks_at_no_other_file(project):
    project.rule("a", "one")
    project.rule("b", "one")
    project.run("context:load", "--target=rule:a", "--agent=dev")
    project.rule("a", "two")
    project.rule("b", "two")
    project.run("context:load", "--target=rule:a", "--agent=dev")
    assert [(it.subject, it.data["content"]) for it in project.events("file_edited")] == [
        ("rule:a", "two")
    ]
    digests = [hashlib.sha256(text).hexdigest() for text in (b"one", b"two")]
    assert [it.data["digest"] for it in project.events("rule_loaded")] == digests
